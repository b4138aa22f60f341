import { agreeing, asCode, evidence, inquiry, listedAsCode, onLane, step, type LinkRule } from "./kit";

export const linkTypeWrong: LinkRule = {
  scope: "link",
  code: "link-type-wrong",
  title: "Link would be rejected",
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
        summary: `The API server would reject Link ${asCode(link.metadata.name)}. ${listedAsCode(fields)} must be ${agreeing(fields, "a string", "strings")}.`,
        explanation:
          "The Link CRD accepts only strings there, even for a port. YAML reads digits without quotes as a number.",
        evidence: fields.map((field) => evidence(source, link, field, "not a string", "a string, in quotes")),
        fixes: [
          inquiry(
            "Quote the values in the manifest",
            [
              step(source, "Check the types that the CRD accepts.", [
                ["kubectl", "explain", "links.spec", `--api-version=${link.apiVersion}`, "--recursive"],
              ]),
            ],
            [
              `Put ${listedAsCode(fields, fields.length)} in quotes. In a Helm template, pipe each value through \`quote\`.`,
            ],
          ),
        ],
      },
    ];
  },
};
