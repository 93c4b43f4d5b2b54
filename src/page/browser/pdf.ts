// A PDF's pages, and where its text stands on them. PDF.js comes from the server, and only once a row has a PDF.
import type * as PdfJs from "unpdf/pdfjs";
import type { Span } from "../../core/result.js";

/** A piece of text, with its place in the whole text and on its page, as shares of the page. */
interface Run extends Span {
  text: string;
  font: string;
  left: number;
  top: number;
  width: number;
  height: number;
  angle: number;
}

export interface PdfPage {
  proxy: PdfJs.PDFPageProxy;
  ratio: number;
  runs: Run[];
}

export interface Pdf {
  text: string;
  pages: PdfPage[];
  close(): void;
}

/** Browsers leave a larger canvas blank. */
const MOST_PIXELS = 2 ** 24;

const load = (name: string) => import(new URL(`pdf/${name}.mjs`, document.baseURI).href);

export async function openPdf(address: string): Promise<Pdf> {
  // This is where unpdf's build looks for the decoders that scans need.
  Object(globalThis)[Symbol.for("unpdf.loadImageDecoder")] = async (name: string) =>
    (await load("pdfjs-decoders")).loadDecoder(name);
  const { getDocument, Util }: typeof PdfJs = await load("pdfjs");
  const task = getDocument({ url: new URL(address, document.baseURI).href, useWasm: false, verbosity: 0 });
  const file = await task.promise;
  const pdf: Pdf = { text: "", pages: [], close: () => void task.destroy() };
  for (let number = 1; number <= file.numPages; number++) {
    const proxy = await file.getPage(number);
    const view = proxy.getViewport({ scale: 1 });
    const { items, styles } = await proxy.getTextContent();
    const runs = items.flatMap((item): Run | [] => {
      if (!("str" in item)) return [];
      const [a, b, c, d, x, y] = Util.transform(view.transform, item.transform);
      const place = { start: pdf.text.length, end: pdf.text.length + item.str.length };
      pdf.text += item.str + (item.hasEOL ? "\n" : "");
      const size = { width: item.width / view.width, height: Math.hypot(c, d) / view.height };
      const font = styles[item.fontName]?.fontFamily ?? "sans-serif";
      return {
        ...place,
        ...size,
        text: item.str,
        font,
        left: x / view.width,
        top: y / view.height,
        angle: Math.atan2(b, a),
      };
    });
    pdf.text += "\n";
    pdf.pages.push({ proxy, ratio: view.width / view.height, runs });
  }
  return pdf;
}

/** The canvas keeps its old picture until the new one is whole. */
export async function draw({ proxy, ratio }: PdfPage, canvas: HTMLCanvasElement): Promise<void> {
  const width = Math.min(canvas.clientWidth * Math.max(1.5, devicePixelRatio), Math.sqrt(MOST_PIXELS * ratio));
  const viewport = proxy.getViewport({ scale: width / proxy.getViewport({ scale: 1 }).width });
  const size = { width: viewport.width, height: viewport.height };
  const fresh = Object.assign(document.createElement("canvas"), size);
  await proxy.render({ canvas: fresh, viewport }).promise;
  Object.assign(canvas, size).getContext("2d")?.drawImage(fresh, 0, 0);
}

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

/** The styles of the boxes that cover a part of the text. Within a run, a like font tells where each letter is. */
export function boxesOf({ runs }: PdfPage, { start, end }: Span) {
  const share = (value: number) => `${100 * value}%`;
  return runs
    .filter((run) => run.start < end && start < run.end)
    .map((run) => {
      ruler.font = `20px ${run.font}`;
      const upTo = (place: number) =>
        ruler.measureText(run.text.slice(0, Math.max(0, place - run.start))).width / ruler.measureText(run.text).width;
      const [from, to] = [upTo(start), upTo(end)];
      return {
        ...{ left: share(run.left), top: share(run.top) },
        ...{ width: share(run.width * (to - from)), height: share(1.2 * run.height) },
        transform: `rotate(${run.angle}rad) translate(${share(from / (to - from))}, -78%)`,
      };
    });
}
