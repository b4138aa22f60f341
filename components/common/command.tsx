import { Check, Copy } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";

const LABELS = { copied: "Copied", failed: "Select it and copy" };
const LOOKS = {
  primary: "bg-link px-3 py-1.5 text-sm text-on-fill hover:opacity-90",
  plain: "button",
  "on-code": "px-2 py-1 text-xs text-slate-200 hover:bg-white/15",
};

export function CopyButton({
  text,
  label,
  look = "on-code",
}: {
  text: string;
  label: string;
  look?: keyof typeof LOOKS;
}): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof LABELS>();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), 2500);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      // Browsers give the clipboard only to localhost and HTTPS.
      setOutcome("failed");
    }
  };
  const Icon = outcome === "copied" ? Check : Copy;
  return (
    <button
      type="button"
      onClick={() => void copy()}
      className={`inline-flex shrink-0 items-center gap-1.5 rounded-md font-medium ${LOOKS[look]}`}
    >
      <Icon aria-hidden size={14} />
      <span aria-live="polite" className="whitespace-nowrap">
        {outcome ? LABELS[outcome] : label}
      </span>
    </button>
  );
}

export function Command({ text }: { text: string }): ReactNode {
  return (
    <div className="bg-code flex items-start gap-2 rounded-md py-1.5 pr-1.5 pl-3">
      <pre className="min-w-0 flex-1 py-0.5 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap text-slate-100">
        {text}
      </pre>
      <CopyButton text={text} label="Copy" />
    </div>
  );
}
