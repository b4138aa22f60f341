import { useState, type ReactNode } from "react";
import { rememberContext } from "./use-contexts";

export function ContextQuestion({ cluster, answer }: { cluster: string; answer: string | undefined }): ReactNode {
  const [typed, setTyped] = useState(cluster);
  if (answer !== undefined) {
    return (
      <p className="text-quiet text-xs">
        Your context for {cluster} is <code className="font-mono">{answer}</code>.{" "}
        <button type="button" className="text-link underline" onClick={() => rememberContext(cluster, undefined)}>
          Change
        </button>
      </p>
    );
  }
  return (
    <form
      className="bg-band flex flex-wrap items-center gap-2 rounded-md px-3 py-1.5"
      onSubmit={(event) => {
        event.preventDefault();
        rememberContext(cluster, typed.trim());
      }}
    >
      <label className="flex flex-wrap items-center gap-2">
        What is your kubectl context for {cluster} called?
        <input
          required
          pattern=".*\S.*"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          className="border-wire bg-card w-44 rounded border px-2 py-0.5 font-mono text-xs"
        />
      </label>
      <button type="submit" className="text-link font-medium underline">
        Use it
      </button>
    </form>
  );
}
