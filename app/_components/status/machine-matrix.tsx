import { Check, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Cell, Matrix } from "@/app/_server/domains/status/matrix";
import { formatNumber, plural } from "../format";
import { Badge } from "../ui/badge";
import { Panel } from "../ui/panel";
import tables from "../ui/table.module.css";
import styles from "./status.module.css";

function Verdict({ cell: { seen, notSeen } }: { cell: Cell }): ReactNode {
  if (seen > 0) {
    return (
      <Badge tone="danger" icon={TriangleAlert}>
        Seen in {formatNumber(seen)} of {formatNumber(seen + notSeen)}
      </Badge>
    );
  }
  if (notSeen === 0) return <span className="muted">Never run</span>;
  return (
    <Badge tone="success" icon={Check}>
      Not seen in {plural(notSeen, "run")}
    </Badge>
  );
}

/** Left out when no run of the project names its machine, as with imported logs. */
export function MachineMatrix({ matrix: { gpus, toolkits, cells } }: { matrix: Matrix }): ReactNode {
  if (![...gpus, ...toolkits].some(Boolean)) return null;
  return (
    <Panel title="GPUs and toolkits" note="Counts only runs that could have seen it" flush>
      <div className={styles.matrix} role="group" aria-label="Scrolls sideways" tabIndex={0}>
        <table className={tables.table} aria-label="GPUs and toolkits">
          <thead>
            <tr>
              <th scope="col">GPU</th>
              {toolkits.map((toolkit, index) => (
                <th key={index} scope="col">
                  {toolkit ? `CUDA ${toolkit}` : "Unknown toolkit"}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {gpus.map((gpu, row) => (
              <tr key={row}>
                <th scope="row">{gpu ?? "Unknown GPU"}</th>
                {cells
                  .filter((cell) => cell.gpu === gpu)
                  .map((cell, index) => (
                    <td key={index}>
                      <Verdict cell={cell} />
                    </td>
                  ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
