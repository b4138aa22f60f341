import { ImageDown } from "lucide-react";
import { useState, type ReactNode } from "react";
import { embeddedFonts } from "./embedded-fonts";
import { saveFile } from "./save-file";

const SCALE = 2;
const MARGIN = 20;
const LINE_HEIGHT = 24;

function wrapped(pen: CanvasRenderingContext2D, text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && pen.measureText(`${last} ${word}`).width <= width)
      lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** The page's first path under a caption, so that the picture says by itself what it shows, and of when. */
async function pictureOf(caption: string[]): Promise<Blob> {
  const path = document.querySelector<HTMLElement>("[data-picture]");
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  if (!path || !pen) throw new Error("No path is drawn.");
  const { toCanvas } = await import("html-to-image");
  const drawing = await toCanvas(path, {
    pixelRatio: SCALE,
    filter: (node) => !(node instanceof Element && node.matches(".react-flow__attribution")),
    fontEmbedCSS: await embeddedFonts(),
  });
  const { backgroundColor, color, fontFamily } = getComputedStyle(document.body);
  const lines = caption.flatMap((text, index) => {
    const font = (pen.font = `${index === 0 ? "600 18px" : "14px"} ${fontFamily}`);
    return wrapped(pen, text, path.offsetWidth).map((line) => ({ line, font }));
  });
  const top = MARGIN + lines.length * LINE_HEIGHT + 8;
  canvas.width = drawing.width + 2 * MARGIN * SCALE;
  canvas.height = drawing.height + (top + MARGIN) * SCALE;
  pen.fillStyle = backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(drawing, MARGIN * SCALE, top * SCALE);
  pen.scale(SCALE, SCALE);
  Object.assign(pen, { fillStyle: color, textBaseline: "top" });
  for (const [index, { line, font }] of lines.entries()) {
    pen.font = font;
    pen.fillText(line, MARGIN, MARGIN + index * LINE_HEIGHT, path.offsetWidth);
  }
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!blob) throw new Error("The browser made no image.");
  return blob;
}

export function SavePicture({ name, caption }: { name: string; caption: string[] }): ReactNode {
  const [hasFailed, setHasFailed] = useState(false);
  const save = async (): Promise<void> => {
    try {
      saveFile(`${name}.png`, await pictureOf(caption));
      setHasFailed(false);
    } catch {
      setHasFailed(true);
    }
  };
  return (
    <button type="button" className="button" onClick={() => void save()}>
      <ImageDown aria-hidden size={15} />
      <span aria-live="polite" className={hasFailed ? "" : "max-xl:sr-only"}>
        {hasFailed ? "Failed: take a screenshot" : "Save image"}
      </span>
    </button>
  );
}
