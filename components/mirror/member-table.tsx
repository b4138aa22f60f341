import type { ReactNode } from "react";
import { memberPath } from "@/lib/display/lanes";
import type { MemberReport } from "@/lib/model/report";
import { StateBadge } from "../common/state";
import { Sentence } from "../common/sentence";

export function MemberTable({ members }: { members: readonly MemberReport[] }): ReactNode {
  if (members.length === 0) return null;
  return (
    <section aria-label="Members" className="card overflow-x-auto">
      <h2 className="px-4 py-3 text-base font-semibold">Members</h2>
      <table className="listing stacking">
        <thead>
          <tr>
            {["Status", "Cluster", "Path", "Why"].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {members.map((member) => (
            <tr key={`${member.cluster}/${member.name}`}>
              <td>
                <StateBadge state={member.status} />
              </td>
              <td className="font-medium whitespace-nowrap">{member.cluster}</td>
              <td>{memberPath(member)}</td>
              <td className="text-quiet">
                <Sentence>{member.reason}</Sentence>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
