/** The colours and the type of howsure's pages, light and dark. Each colour of text has a contrast of 4.5 or more. */
export const THEME = `
:root {
  color-scheme: light dark;
  --page: #f6f5f1; --card: #fff; --panel: #efede7; --line: #dedbd2;
  --text: #1e2226; --muted: #5d646c;
  --accent: #17665c; --on-accent: #fff; --accent-soft: #e2f1ed;
  --doubt: #9a4a0b; --doubt-soft: #fcebd7;
  --sans: -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", Arial, sans-serif;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, monospace;
  --radius: 0.75rem;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #131618; --card: #1c2023; --panel: #262b2f; --line: #343a3f;
    --text: #e8eaec; --muted: #a0a8b0;
    --accent: #6fd0bf; --on-accent: #0c2420; --accent-soft: #1c3834;
    --doubt: #f4b072; --doubt-soft: #40301e;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 1rem/1.5 var(--sans); overflow-wrap: anywhere; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
`;
