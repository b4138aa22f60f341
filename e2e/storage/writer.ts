// Stores incidents without a pause until it is killed, and prints the id of each once it is committed.
import { randomBytes } from "node:crypto";
import { Database } from "@/server/database/database";
import { saveIncident, saveScene } from "@/server/database/incident-writes";
import { locationOf } from "@/server/database/location";
import { packed } from "@/server/database/packing";

const [place, firstDay] = process.argv.slice(2);
const database = await Database.open(locationOf(place, {}));
const [scene, snapshot] = [await packed({ finding: "a" }), randomBytes(500_000)];

for (let day = Number(firstDay); ; day++) {
  const at = new Date(day * 86_400_000).toISOString();
  const record = {
    ...{ id: `day-${day}`, cluster: "west", startedAt: at, isStartSeen: true, lastSeenAt: at, returns: 0, end: null },
    ...{ links: [], findings: [], mirrors: [], callers: [], stretches: [], counts: [] },
  };
  await database.write(async (db) => {
    await saveIncident(db, record);
    await saveScene(db, record.id, { finding: "a", takenAt: Date.parse(at), worth: 1, scene, snapshot });
  });
  console.log(record.id);
}
