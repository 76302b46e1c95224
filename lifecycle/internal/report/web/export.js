// An apostrophe keeps a spreadsheet from running a cell as a formula, or reading a title as a number
// or a date. Some spreadsheets also start a cell after a semicolon.
function asCSV(heads, rows) {
  const field = text => `"${text.replace(/(^|;)(?=[\s"]*[-=+@＝＋－＠])/g, "$1'").replaceAll('"', '""')}"`;
  const others = heads.slice(1);
  const lines = rows.map(row => [
    row.repo, row.number, row.kind, row.title.replace(/^(?=[\d.($]|(true|false)$)/i, "'"),
    row.element.querySelector('a')?.href ?? '',
    ...others.map(head => row.cells[head.cellIndex].replaceAll('number' in head.dataset ? ',' : '', '')),
  ]);
  const names = ['Repository', 'Number', 'Kind', 'Title', 'URL', ...others.map(head => head.textContent)];
  return [names, ...lines].map(cells => cells.map(field).join(',') + '\r\n').join('');
}

// slug makes text into a part of a file's name. Long names tend to differ at their end, so it cuts out the middle.
function slug(text) {
  const short = text.toLowerCase().replace(/^(.{25}).+(.{35})$/u, '$1 $2');
  return short.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
}

// checksum is the 32-bit FNV-1a hash, in hexadecimal.
function checksum(text) {
  const hash = new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

// exportName has the page's title and time, and the view's filters. Those can be alike once they are
// made into a name, so a checksum tells the files apart.
function exportName(filters, csv) {
  const time = document.querySelector('header').textContent.match(/As of (\S+ \S+)/)?.[1].replace(':', '') ?? '';
  const parts = ['reaper', document.querySelector('h1').textContent, time, filters.flatMap(f => f.values).join(' ')];
  return `${parts.map(slug).filter(Boolean).join('-')}-${checksum(JSON.stringify([parts, csv]))}.csv`;
}

// The byte order mark tells Excel that the file is UTF-8.
function download(csv, name) {
  const href = URL.createObjectURL(new Blob(['\ufeff', csv], { type: 'text/csv' }));
  make('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
