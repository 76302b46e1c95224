// Only some items are in the document at a time, since laying them out is what takes long.
const pageSize = 200;
const printSize = 500;
const { compare } = new Intl.Collator('en', { numeric: true });

// keyOf names a column in the address.
function keyOf(head) {
  return head.dataset.key ?? head.textContent.toLowerCase().replaceAll(' ', '-');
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
    const button = make('button', { type: 'button' }, ...head.childNodes);
    button.addEventListener('click', () => {
      change({ [key]: (head.ariaSort === 'ascending' ? '-' : '') + keyOf(head) });
    });
    head.append(button);
  }
  let [order, sorted] = ['', rows];
  return view => {
    if (order === (view.get(key) ?? '')) return sorted;
    order = view.get(key) ?? '';
    const sign = order.startsWith('-') ? -1 : 1;
    const head = heads.find(head => keyOf(head) === order.replace(/^-/, ''));
    for (const other of heads) other.ariaSort = other === head ? (sign > 0 ? 'ascending' : 'descending') : null;
    const value = text => 'number' in head.dataset ? text.replaceAll(',', '') : text;
    // Empty cells come last in either direction.
    sorted = !head ? rows : rows.map(row => [value(row.cells[head.cellIndex]), row])
      .sort(([a], [b]) => !a - !b || sign * compare(a, b))
      .map(([, row]) => row);
    return sorted;
  };
}

function setUpRepos(table, [repositories]) {
  const rows = rowsOf(table);
  const listed = new Set(repositories?.values);
  for (const { element, cells: [repo] } of rows.filter(row => listed.has(row.cells[0]))) {
    element.cells[0].replaceChildren(viewLink({ [repositories.key]: repo }, repo));
  }
  oneTabStop(table.tBodies[0], 'a');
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

// columnChoice returns the choice for a head. A cell of people may name several, or none.
function columnChoice(head, rows) {
  const [name, key, cell] = [head.textContent, keyOf(head), row => row.cells[head.cellIndex]];
  if (!['author', 'assignees'].includes(key)) return choiceOf(name, key, rows, row => [cell(row)]);
  return namesOf(name, key, rows, row => (cell(row) || '(nobody)').split(', '));
}

// addChoices adds the exact filters and returns them, that of the repository first.
function addChoices(heads, rows) {
  const choices = [
    namesOf('Repository', 'repository', rows, row => [row.repo]),
    choiceOf('Kind', 'kind', rows, row => [row.kind]),
    ...heads.filter(head => 'choice' in head.dataset).map(head => columnChoice(head, rows)),
  ];
  document.getElementById('clear').before(...choices.map(choice => (choice.ofNames ? pickSeveral : pickOne)(choice)));
  return choices;
}

// addSkipLinks makes the first presses of Tab lead past the summary.
function addSkipLinks() {
  const places = { filter: 'Skip to the items', export: 'Skip to “Export CSV”' };
  const links = Object.entries(places).map(([id, text]) => {
    const link = make('a', { className: 'skip', href: `#${id}` }, text);
    link.addEventListener('click', event => {
      event.preventDefault(); // The address holds the view.
      goToItems(id);
    });
    return link;
  });
  document.body.prepend(make('nav', { ariaLabel: 'Skip' }, ...links));
}

// setUpItems returns the table's choices.
function setUpItems(table) {
  const [filter, shown, more, clear, save] =
    ['filter', 'shown', 'more', 'clear', 'export'].map(id => document.getElementById(id));
  const body = table.tBodies[0];
  const heads = [...table.tHead.rows[0].cells];
  const rows = rowsOf(table).map(describeItem);
  const choices = addChoices(heads, rows);
  const inOrder = addSorting(table, rows, 'sort');
  const tellOf = sayFiltered();
  const size = list => list.length.toLocaleString('en');
  let [filters, matching] = [[], rows];
  addSkipLinks();

  function showUpTo(end) {
    while (body.rows.length > end) body.lastElementChild.remove();
    body.append(...matching.slice(body.rows.length, end).map(row => row.element));
    more.hidden = end >= matching.length;
    shown.textContent = `${size(matching)} of ${size(rows)}` +
      (more.hidden ? '' : `, the first ${size(body.rows)} shown`);
  }

  drawers.push(view => {
    const words = view.get('filter') ?? '';
    if (filter.value !== words) filter.value = words;
    filters = filtersOf(view, choices, heads);
    matching = inOrder(view).filter(row => filters.every(({ fits }) => fits(row)));
    tellOf(filters, `${size(matching)} of ${size(rows)}`);
    body.replaceChildren();
    showUpTo(pageSize);
  });

  // Typing makes one step of the history, and not one for each letter.
  filter.addEventListener('input', () => change({ filter: filter.value }, currentView().has('filter')));
  clear.addEventListener('click', () => change(noFilters()));
  save.addEventListener('click', () => {
    const csv = asCSV(heads, matching);
    download(csv, exportName(filters, csv));
  });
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
  return choices;
}
