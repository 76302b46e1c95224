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

// exportName tells one file from another, by the page's title and time, and the view's filters.
function exportName(filters) {
  const slug = text => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 50).replace(/^-|-$/g, '');
  const time = document.querySelector('header').textContent.match(/As of (\S+ \S+)/)?.[1].replace(':', '') ?? '';
  const parts = ['reaper', document.querySelector('h1').textContent, time, filters.flatMap(f => f.values).join(' ')];
  return `${parts.map(slug).filter(Boolean).join('-')}.csv`;
}

// The byte order mark tells Excel that the file is UTF-8.
function download(csv, name) {
  const href = URL.createObjectURL(new Blob(['\ufeff', csv], { type: 'text/csv' }));
  make('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
