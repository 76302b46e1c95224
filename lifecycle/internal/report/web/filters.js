// A choice is an exact filter on one column. It has a name, a key in the address, the values that the rows have,
// and valuesOf, which gives a row's. The address may ask for several values.

function choiceOf(name, key, rows, valuesOf) {
  return { name, key, valuesOf, values: [...new Set(rows.flatMap(valuesOf))].filter(Boolean) };
}

// namesOf returns a choice among repositories or people. They can be many, and have no order of their own.
function namesOf(name, key, rows, valuesOf) {
  const choice = choiceOf(name, key, rows, valuesOf);
  return { ...choice, values: choice.values.sort(compare), ofNames: true };
}

function wanted(choice, view) {
  return view.getAll(choice.key).filter(Boolean);
}

// pickOne returns the control for a column with few values.
function pickOne(choice) {
  const select = make('select', { name: choice.key, autocomplete: 'off' },
    new Option('any', ''), ...choice.values.map(value => new Option(value, value)));
  select.addEventListener('change', () => change({ [choice.key]: select.value }));
  drawers.push(view => {
    const value = wanted(choice, view).join(' or ');
    select.length = 1 + choice.values.length;
    select.value = value;
    // An address from another report may name what this one lacks. The control must still say so.
    if (select.value !== value) select.append(new Option(value, value, false, true));
  });
  return make('label', {}, choice.name, select);
}

// searchFor returns a field that narrows a list of boxes. Enter ticks the box if only one is left.
function searchFor(list, boxes) {
  const search = make('input', {
    type: 'search', placeholder: 'Search', ariaLabel: `Search in ${list.ariaLabel}`, autocomplete: 'off',
  });
  const stopAtFirst = oneTabStop(list, 'input');
  search.addEventListener('input', () => {
    const text = search.value.trim().toLowerCase();
    list.replaceChildren(...boxes.filter(box => box.value.toLowerCase().includes(text)).map(box => box.parentElement));
    stopAtFirst();
  });
  search.addEventListener('keydown', event => {
    if (event.key === 'ArrowDown') {
      event.preventDefault();
      list.querySelector('input')?.focus();
    } else if (event.key === 'Enter' && list.children.length === 1) {
      list.querySelector('input').click();
      search.select();
    }
  });
  return search;
}

// pickSeveral returns a list of boxes to tick, which folds away.
function pickSeveral(choice) {
  const boxes = choice.values.map(value => make('input', { type: 'checkbox', value, autocomplete: 'off' }));
  const list = make('div', { role: 'group', ariaLabel: choice.name },
    ...boxes.map(box => make('label', {}, box, box.value)));
  const [summary, search] = [make('summary'), searchFor(list, boxes)];
  const details = make('details', { id: choice.key }, summary, make('div', {}, search, list));
  summary.addEventListener('click', event => {
    event.preventDefault(); // The list must be open before its search can take the focus.
    details.open = !details.open;
    if (details.open) search.focus({ preventScroll: true });
  });
  list.addEventListener('change', () => {
    change({ [choice.key]: boxes.filter(box => box.checked).map(box => box.value) });
  });
  details.addEventListener('keydown', ({ key }) => {
    if (key !== 'Escape') return;
    details.open = false;
    summary.focus();
  });
  for (const type of ['click', 'focusin']) {
    document.addEventListener(type, ({ target }) => details.open &&= details.contains(target));
  }
  drawers.push(view => {
    const values = wanted(choice, view);
    for (const box of boxes) box.checked = values.includes(box.value);
    summary.textContent = values.length > 1 ? `${values.length} chosen` : values[0] ?? 'any';
    summary.ariaLabel = `${choice.name}: ${summary.textContent}`;
  });
  return make('div', { className: 'several' }, choice.name, details);
}

// wordTest returns the test for one word of the filter. A number matches only whole, so that "#1" is
// not "#10". So does the name of a repository, so that "app" is not "app-web".
function wordTest(word, repos) {
  const escaped = word.replace(/[^\w]/g, char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const pattern = new RegExp((/^\d/.test(word) ? '(?<!\\d)' : '') + escaped + (/\d$/.test(word) ? '(?!\\d)' : ''));
  const named = new Set(repos.filter(repo => `/${repo.toLowerCase()}`.endsWith(`/${word}`)));
  if (named.size > 0) return row => named.has(row.repo) || pattern.test(row.text);
  return row => pattern.test(row.lowerRepo + row.text);
}

// The links of a plan's calendar ask for the day of the close. These filters have no control.
const byClose = [
  { name: 'Closes on', key: 'closes-on', test: (closes, day) => closes === day },
  { name: 'Closes after', key: 'closes-after', test: (closes, day) => closes > day },
];

// filtersOf returns what a view asks of a row: for each filter a name, its values and a test.
function filtersOf(view, choices, heads) {
  const words = (view.get('filter') ?? '').split(/\s+/).filter(Boolean);
  const tests = words.map(word => wordTest(word.toLowerCase(), choices[0].values));
  const closes = heads.findIndex(head => keyOf(head) === 'closes');
  return [
    ...choices.map(choice => {
      const values = wanted(choice, view);
      return { name: choice.name, values, fits: row => choice.valuesOf(row).some(value => values.includes(value)) };
    }),
    ...byClose.map(filter => {
      const values = wanted(filter, view);
      return { name: filter.name, values, fits: row => values.some(day => filter.test(row.cells[closes], day)) };
    }),
    { name: 'Words', values: words, fits: row => tests.every(fits => fits(row)) },
  ].filter(filter => filter.values.length > 0);
}

// sayFiltered tells of the filters above the table and at the top, whose totals they do not change.
// It returns a function that takes the filters and the count of rows.
function sayFiltered() {
  const notices = [0, 1].map(() => make('p', { className: 'filtered notice held', hidden: true }));
  document.querySelector('main').prepend(notices[0]);
  document.getElementById('controls').after(notices[1]);
  return (filters, rows) => {
    const said = filters.map(({ name, values }) => `${name}: ${values.join(', ')}.`).join(' ');
    for (const notice of notices) {
      notice.hidden = filters.length === 0;
      notice.textContent = `The table of items is filtered to ${rows} rows. ${said} The totals are not filtered.`;
    }
  };
}
