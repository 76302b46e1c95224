// Filters and sorts the table of items. The page is whole without this script.
// Only some rows are in the document at a time, since laying them out is what takes long.
'use strict';
document.documentElement.classList.add('scripted', 'loading');

document.addEventListener('DOMContentLoaded', () => {
  const table = document.getElementById('items');
  if (table) addControls(table);
  document.documentElement.classList.remove('loading');
});

function addControls(table) {
  const pageSize = 200;
  const [filter, shown, more] = ['filter', 'shown', 'more'].map(id => document.getElementById(id));
  const body = table.tBodies[0];
  const heads = [...table.tHead.rows[0].cells];
  const rows = [...body.rows].map(element => {
    const cells = Array.from(element.children, cell => cell.textContent);
    return { element, cells, text: cells.join(' ').toLowerCase() };
  });
  const choices = heads.filter(head => 'choice' in head.dataset).map(addChoice);
  let sorted = rows;
  let matching = rows;

  function addChoice(head) {
    const column = head.cellIndex;
    const select = document.createElement('select');
    const values = new Set(rows.map(row => row.cells[column]));
    select.append(new Option('any', ''), ...Array.from(values, value => new Option(value)));
    select.addEventListener('change', update);
    const label = document.createElement('label');
    label.append(head.textContent, select);
    shown.before(label);
    return row => !select.value || row.cells[column] === select.value;
  }

  function addSorter(head) {
    const button = document.createElement('button');
    button.type = 'button';
    button.append(...head.childNodes);
    button.addEventListener('click', () => sortBy(head));
    head.append(button);
  }

  // Empty cells come last in either direction.
  function sortBy(head) {
    const sign = head.ariaSort === 'ascending' ? -1 : 1;
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = sign > 0 ? 'ascending' : 'descending';
    const key = 'number' in head.dataset ? text => text.replaceAll(',', '') : text => text;
    const { compare } = new Intl.Collator('en', { numeric: true });
    sorted = rows.map(row => [key(row.cells[head.cellIndex]), row])
      .sort(([a], [b]) => !a - !b || sign * compare(a, b))
      .map(([, row]) => row);
    update();
  }

  function update() {
    const words = filter.value.toLowerCase().split(/\s+/);
    matching = sorted.filter(row => choices.every(fits => fits(row)) && words.every(word => row.text.includes(word)));
    body.replaceChildren();
    showUpTo(pageSize);
  }

  function showUpTo(end) {
    for (const row of matching.slice(body.rows.length, end)) body.append(row.element);
    const [here, matches, all] = [body.rows, matching, rows].map(list => list.length.toLocaleString('en'));
    more.hidden = end >= matching.length;
    shown.textContent = `${matches} of ${all}` + (more.hidden ? '' : `, the first ${here} shown`);
  }

  heads.forEach(addSorter);
  filter.addEventListener('input', update);
  more.addEventListener('click', () => {
    const first = body.rows.length;
    showUpTo(first + pageSize);
    body.rows[first].querySelector('a')?.focus();
  });
  window.addEventListener('beforeprint', () => showUpTo(Infinity));
  update();
}
