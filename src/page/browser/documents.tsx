import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../core/errors.js";
import type { RowView } from "../view.js";
import { kept } from "./draft.js";
import { type MarksIn, markProps } from "./marks.js";
import { boxesOf, draw, openPdf, type Pdf, type PdfPage } from "./pdf.js";

const ZOOMS = [0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4];

interface Look {
  /** At 1, a page fits the width of its pane. */
  zoom: number;
  /** Quarter turns to the right. */
  turns: number;
}

/** Its width is `ratio` times its height. A picture has a `width` in pixels, and gains nothing from more. */
type Size = { ratio: number; width?: number };

interface Props {
  marksIn: MarksIn;
  onLoad(): void;
}

/** A picture or a PDF. Documents of one file are much alike, so the zoom stays from row to row. */
export function Document({ file, ...props }: Props & { file: RowView["files"][number] }) {
  const { name, address, isPdf, problem } = file;
  const [look, setLook] = useState<Look>({ zoom: kept<number>("zoom").get() ?? 1, turns: 0 });
  const [size, setSize] = useState<Size>({ ratio: 1 });
  const [failure, setFailure] = useState(problem);
  const button = (label: string, sign: string, change: Partial<Look>) => (
    <button
      type="button"
      class="quiet"
      aria-label={label}
      title={label}
      // The field that is being corrected keeps the keys.
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => [setLook({ ...look, ...change }), kept("zoom").set(change.zoom ?? look.zoom)]}
    >
      {sign}
    </button>
  );
  const zoomed = (step: number) => ({ zoom: ZOOMS[ZOOMS.indexOf(look.zoom) + step] ?? look.zoom });
  return (
    <figure>
      <figcaption>
        <a class="clipped" href={address} target="_blank" rel="noopener">
          {name}
        </a>
        {!failure && [
          button("Zoom out", "−", zoomed(-1)),
          button("Fit the width", `${100 * look.zoom}%`, { zoom: 1 }),
          button("Zoom in", "+", zoomed(1)),
          button("Rotate", "↻", { turns: (look.turns + 1) % 4 }),
        ]}
      </figcaption>
      {failure || !address ? (
        <p class="notice">{failure}</p>
      ) : isPdf ? (
        <PdfView {...props} {...{ address, look }} onFailure={setFailure} />
      ) : (
        <Sheet look={look} {...size}>
          <img
            src={address}
            alt={name}
            onLoad={({ currentTarget: image }) =>
              setSize({ ratio: image.naturalWidth / image.naturalHeight, width: image.naturalWidth })
            }
            onError={() => setFailure("The browser can't show this picture.")}
          />
        </Sheet>
      )}
    </figure>
  );
}

/** A page, with all that is on it. */
function Sheet({ look: { zoom, turns }, ratio, width, children }: Size & { look: Look; children: ComponentChildren }) {
  const across = turns % 2 ? ratio : 1;
  const fitted = width ? `min(100%, ${Math.max(width / across, 160)}px)` : "100%";
  return (
    <div class="sheet" style={{ width: `calc(${zoom} * ${fitted})`, aspectRatio: String(ratio / across ** 2) }}>
      <div style={{ width: `${100 * across}%`, height: `${100 / across}%`, rotate: `${90 * turns}deg` }}>
        {children}
      </div>
    </div>
  );
}

function PdfView(props: Props & { address: string; look: Look; onFailure(text: string): void }) {
  const { address, look, marksIn, onLoad, onFailure } = props;
  const [pdf, setPdf] = useState<Pdf>();
  const fail = (error: unknown) =>
    onFailure(`This PDF can't be shown here (${messageOf(error)}). Open it by its name.`);
  useEffect(() => {
    const opening = openPdf(address);
    opening.then(setPdf, fail);
    return () => void opening.then(({ close }) => close()).catch(() => {});
  }, [address]);
  useLayoutEffect(onLoad, [pdf]);
  if (!pdf) return <p class="note">Opening…</p>;
  const marks = marksIn(pdf.text);
  return pdf.pages.map((page) => (
    <Sheet look={look} ratio={page.ratio}>
      <Canvas {...{ page, look, fail }} />
      {marks.map((mark) => boxesOf(page, mark).map((style) => <mark {...markProps(mark)} style={style} />))}
    </Sheet>
  ));
}

/** A page is drawn when it comes near the screen, as finely as it is shown. */
function Canvas({ page, look, fail }: { page: PdfPage; look: Look; fail(error: unknown): void }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const watcher = new IntersectionObserver((entries) => {
      if (entries.at(-1)?.isIntersecting) draw(page, element).catch(fail);
      // A hundred drawn pages would take gigabytes.
      else element.width = 1;
    });
    watcher.observe(element);
    return () => watcher.disconnect();
  }, [look]);
  return <canvas ref={canvas} role="img" aria-label={`Page ${page.proxy.pageNumber}`} />;
}
