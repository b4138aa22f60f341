// The segments of the routes that name one object, /CLUSTER/NAMESPACE/NAME, or one incident.
import type { MirrorId } from "@/lib/model/mirror-id";

export interface ObjectProps {
  params: Promise<MirrorId>;
}

export interface IncidentProps {
  params: Promise<{ id: string }>;
}

/** Context names such as EKS's hold slashes and colons, and arrive percent-encoded. */
function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    // Next.js does not always hand a segment over encoded, and a name may hold a percent sign of its own.
    return segment;
  }
}

export async function objectIdOf({ params }: ObjectProps): Promise<MirrorId> {
  const { cluster, namespace, name } = await params;
  return { cluster: decoded(cluster), namespace: decoded(namespace), name: decoded(name) };
}
