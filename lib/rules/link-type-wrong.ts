import { evidence, inquiry, listed, onLane, step, type LinkRule } from "./kit";

export const linkTypeWrong: LinkRule = {
  scope: "link",
  code: "link-type-wrong",
  title: "Link would be refused",
  reads: { source: [] },
  check: (path) => {
    const { source, link } = path;
    const fields = (link.nonStrings ?? []).map((field) => `spec.${field}`);
    // A Link in a running cluster has passed its CRD.
    if (!source.isRendered || fields.length === 0) return [];
    return [
      {
        subject: path.id,
        effect: "breaks",
        places: [onLane(path, "traffic", "mirror")],
        summary: `the API server would refuse the Link ${link.metadata.name}, which has no string in ${listed(fields)}`,
        explanation:
          "The Link's CRD takes only strings there, even for a port. YAML reads digits without quotes as a number.",
        evidence: fields.map((field) => evidence(source, link, field, "not a string", "a string, in quotes")),
        fixes: [
          inquiry(
            "Quote the values in the manifest",
            [
              step(source, "See the types that the CRD takes.", [
                ["kubectl", "explain", "links.spec", `--api-version=${link.apiVersion}`, "--recursive"],
              ]),
            ],
            [`Put ${listed(fields, fields.length)} in quotes. In a Helm template, pipe each through quote.`],
          ),
        ],
      },
    ];
  },
};
