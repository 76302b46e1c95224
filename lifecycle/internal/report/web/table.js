// Filters, sorts and exports the tables. The page is whole without this script.
// The view is kept only in the address: a control changes the address, and the page is drawn from it.
// Only some items are in the document at a time, since laying them out is what takes long.
'use strict';
const pageSize = 200;
const printSize = 500;
const drawers = [];

document.documentElement.classList.add('scripted', 'loading');
document.addEventListener('DOMContentLoaded', () => {
  const [items, repos] = ['#items', '#repos table'].map(selector => document.querySelector(selector));
  const listedRepos = items ? setUpItems(items) : new Set();
  if (repos) setUpRepos(repos, listedRepos);
  draw();
  document.documentElement.classList.remove('loading');
});
window.addEventListener('hashchange', draw);
window.addEventListener('pageshow', event => event.persisted && draw());

function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

function draw() {
  for (const drawer of drawers) drawer(currentView());
}

// change sets keys of the view. Back returns to the view before, unless this one replaces it.
function change(values, replace = false) {
  const view = currentView();
  for (const [key, value] of Object.entries(values)) {
    if (value) view.set(key, value);
    else view.delete(key);
  }
  history[replace ? 'replaceState' : 'pushState'](null, '', `#${view}`);
  draw();
}

function keyOf(name) {
  return name.toLowerCase().replaceAll(' ', '-');
}

function rowsOf(table) {
  return Array.from(table.tBodies[0].rows, element => ({
    element, cells: Array.from(element.children, cell => cell.textContent),
  }));
}

// addSorting makes each head a button, and returns a function that gives the rows in a view's order.
function addSorting(table, rows, key) {
  const heads = [...table.tHead.rows[0].cells];
  for (const head of heads) {
    const button = Object.assign(document.createElement('button'), { type: 'button' });
    button.append(...head.childNodes);
    button.addEventListener('click', () => {
      change({ [key]: (head.ariaSort === 'ascending' ? '-' : '') + keyOf(head.textContent) });
    });
    head.append(button);
  }
  const { compare } = new Intl.Collator('en', { numeric: true });
  let [order, sorted] = ['', rows];
  return view => {
    if (order === (view.get(key) ?? '')) return sorted;
    order = view.get(key) ?? '';
    const sign = order.startsWith('-') ? -1 : 1;
    const head = heads.find(head => keyOf(head.textContent) === order.replace(/^-/, ''));
    for (const other of heads) other.ariaSort = other === head ? (sign > 0 ? 'ascending' : 'descending') : null;
    const value = text => 'number' in head.dataset ? text.replaceAll(',', '') : text;
    // Empty cells come last in either direction.
    sorted = !head ? rows : rows.map(row => [value(row.cells[head.cellIndex]), row])
      .sort(([a], [b]) => !a - !b || sign * compare(a, b))
      .map(([, row]) => row);
    return sorted;
  };
}

function setUpRepos(table, listedRepos) {
  const rows = rowsOf(table);
  for (const { element, cells: [repo] } of rows.filter(row => listedRepos.has(row.cells[0]))) {
    const link = Object.assign(document.createElement('a'), { textContent: repo });
    link.href = `#${new URLSearchParams({ repository: repo })}`;
    link.addEventListener('click', () => document.getElementById('items-heading').scrollIntoView());
    element.cells[0].replaceChildren(link);
  }
  const inOrder = addSorting(table, rows, 'sort-repositories');
  let drawn = rows;
  drawers.push(view => {
    if (drawn === inOrder(view)) return;
    drawn = inOrder(view);
    table.tBodies[0].replaceChildren(...drawn.map(row => row.element));
  });
}

// describeItem adds to a row what its first cell holds: "owner/repo#12", the kind and the title.
function describeItem(row) {
  const cell = row.element.firstElementChild;
  const [, repo, number] = cell.firstChild.textContent.trim().match(/^(.*)#(\d+)$/);
  const [kind, title] = ['small', 'bdi'].map(tag => cell.querySelector(tag).textContent);
  const text = [`#${number}`, kind, title, ...row.cells.slice(1)].join(' ').toLowerCase();
  return Object.assign(row, { repo, number, kind, title, text, lowerRepo: repo.toLowerCase() });
}

// wordTest returns the test for one word of the filter. A number matches only whole, so that "#1" is
// not "#10". So does the name of a repository, so that "app" is not "app-web".
function wordTest(word, repos) {
  const escaped = word.replace(/[^\w]/g, char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const pattern = new RegExp((/^\d/.test(word) ? '(?<!\\d)' : '') + escaped + (/\d$/.test(word) ? '(?!\\d)' : ''));
  const named = new Set([...repos].filter(repo => `/${repo.toLowerCase()}`.endsWith(`/${word}`)));
  if (named.size > 0) return row => named.has(row.repo) || pattern.test(row.text);
  return row => pattern.test(row.lowerRepo + row.text);
}

// addChoice adds an exact filter, and returns its key and a function that gives its test for a view.
function addChoice(name, values, valueOf) {
  const key = keyOf(name);
  const select = Object.assign(document.createElement('select'), { name: key, autocomplete: 'off' });
  select.append(new Option('any', ''), ...[...values].filter(Boolean).map(value => new Option(value, value)));
  select.addEventListener('change', () => change({ [key]: select.value }));
  const label = document.createElement('label');
  label.append(name, select);
  document.getElementById('clear').before(label);
  const testFor = view => {
    const wanted = view.get(key) ?? '';
    select.value = wanted;
    // An address from another report may name what this one lacks. The control must still say so.
    if (select.value !== wanted) select.append(new Option(wanted, wanted, false, true));
    return row => !wanted || valueOf(row) === wanted;
  };
  return { key, testFor };
}

// setUpItems returns the repositories that the table lists.
function setUpItems(table) {
  const [filter, shown, more, clear, save] =
    ['filter', 'shown', 'more', 'clear', 'export'].map(id => document.getElementById(id));
  const body = table.tBodies[0];
  const heads = [...table.tHead.rows[0].cells];
  const rows = rowsOf(table).map(describeItem);
  const repos = new Set(rows.map(row => row.repo));
  const choice = (name, valueOf) => addChoice(name, new Set(rows.map(valueOf)), valueOf);
  const choices = [
    addChoice('Repository', [...repos].sort(new Intl.Collator('en', { numeric: true }).compare), row => row.repo),
    choice('Kind', row => row.kind),
    ...heads.filter(head => 'choice' in head.dataset)
      .map(head => choice(head.textContent, row => row.cells[head.cellIndex])),
  ];
  const inOrder = addSorting(table, rows, 'sort');
  let matching = rows;

  function showUpTo(end) {
    while (body.rows.length > end) body.lastElementChild.remove();
    body.append(...matching.slice(body.rows.length, end).map(row => row.element));
    const [here, matches, all] = [body.rows, matching, rows].map(list => list.length.toLocaleString('en'));
    more.hidden = end >= matching.length;
    shown.textContent = `${matches} of ${all}` + (more.hidden ? '' : `, the first ${here} shown`);
  }

  drawers.push(view => {
    const words = view.get('filter') ?? '';
    if (filter.value !== words) filter.value = words;
    const tests = [
      ...choices.map(choice => choice.testFor(view)),
      ...words.toLowerCase().split(/\s+/).filter(Boolean).map(word => wordTest(word, repos)),
    ];
    matching = inOrder(view).filter(row => tests.every(fits => fits(row)));
    body.replaceChildren();
    showUpTo(pageSize);
  });

  // Typing makes one step of the history, and not one for each letter.
  filter.addEventListener('input', () => change({ filter: filter.value }, currentView().has('filter')));
  clear.addEventListener('click', () => {
    change(Object.fromEntries(['filter', ...choices.map(choice => choice.key)].map(key => [key, ''])));
  });
  save.addEventListener('click', () => download(asCSV(heads, matching)));
  more.addEventListener('click', () => {
    const first = body.rows.length;
    showUpTo(first + pageSize);
    body.rows[first].querySelector('a')?.focus();
  });
  let onScreen = pageSize;
  window.addEventListener('beforeprint', () => {
    onScreen = Math.max(body.rows.length, pageSize);
    showUpTo(printSize);
  });
  window.addEventListener('afterprint', () => showUpTo(onScreen));
  return repos;
}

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

// The byte order mark tells Excel that the file is UTF-8.
function download(csv) {
  const href = URL.createObjectURL(new Blob(['\ufeff', csv], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: 'reaper.csv' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
