import { FolderOpen } from "lucide-react";
import { useRouter } from "next/navigation";
import { useRef, type ReactNode } from "react";
import { keepFile } from "../data/opened-file";
import { setQuery } from "../data/use-query";
import { queryString } from "../data/view-keys";

export function OpenSnapshot({
  staysOnPage = false,
  onProblem,
  children,
}: {
  /** For a link that was sent along with its file. */
  staysOnPage?: boolean;
  onProblem: (problem: string | undefined) => void;
  children: ReactNode;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const router = useRouter();
  const open = async (file: File): Promise<void> => {
    const reader = await import("./read-snapshot").catch(() => undefined);
    try {
      if (!reader) throw new Error("cannot be opened while the mirrorpath server is out of reach.");
      keepFile(await reader.readSnapshot(file));
    } catch (error) {
      onProblem(`${file.name} ${error instanceof Error ? error.message : "cannot be read."}`);
      return;
    }
    onProblem(undefined);
    if (staysOnPage) setQuery({ file: file.name });
    else router.push(`/${queryString({ file: file.name })}`);
  };
  return (
    <>
      <button
        type="button"
        className="button"
        title="Open a snapshot. It stays in this browser."
        onClick={() => input.current?.click()}
      >
        <FolderOpen aria-hidden size={15} />
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) void open(file);
          // Or choosing the same file again would do nothing.
          target.value = "";
        }}
      />
    </>
  );
}
