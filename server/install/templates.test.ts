// That the chart renders as under Helm is tested against Helm itself, in e2e/cli/chart.test.ts.
import { expect, test } from "vitest";
import { Templates } from "./templates";

function render(source) {
  const templates = new Templates();
  templates.add("file", source);
  return templates.render("file", { map: { b: 2, a: 1 }, none: [], text: "t" });
}

test.each([
  ['a {{- "}}" -}}\n b{{/* "c */}}', "a}}b"],
  ["{{ range $key, $value := .map }}{{ $key }}{{ $value }}{{ $.text }}{{ end }}", "a1tb2t"],
  ["{{ if .none }}a{{ else if .absent }}b{{ else }}c{{ end }}", "c"],
  ["{{ $v := 1 }}{{ with .text }}{{ $v := . }}{{ $v }}{{ end }}{{ $v }}", "t1"],
])("%s", (source, text) => expect(render(source)).toBe(text));

test.each([
  ["{{ upper .text }}", "no function upper"],
  ["{{ constructor }}", "no function constructor"],
  ['{{ template "x" }}', "no function template"],
  ['{{ include "x" . }}', "no template x"],
  ['{{ printf "%d" 1 }}', "not understood"],
  ["{{ $v := 1 }}{{ $v = 2 }}", "not understood"],
  ["{{ (.map).a }}", "takes no arguments"],
  ["{{ $v }}", "not declared"],
  ["{{ .absent }}", "cannot be printed"],
  ["{{ .absent.a }}", "has no field a"],
  ["{{ if .text }}", "end is missing"],
  ["{{ with .none }}{{ else with .text }}{{ end }}", "end is missing"],
  ["{{ end }}", "closes nothing"],
  ["{{ (.text }}", "parentheses"],
  ["{{ .text", "not closed"],
])("%s is refused", (source, why) => expect(() => render(source)).toThrow(why));
