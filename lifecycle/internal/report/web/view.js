// The view is kept only in the address: a control changes the address, and the page is drawn from it.
// The page is whole without these scripts.
'use strict';
const drawers = [];

document.documentElement.classList.add('scripted', 'loading');
document.addEventListener('DOMContentLoaded', () => {
  const [items, repos] = ['#items', '#repos table'].map(selector => document.querySelector(selector));
  const choices = items ? setUpItems(items) : [];
  if (repos) setUpRepos(repos, choices);
  linkFigures(choices.filter(choice => !choice.ofNames));
  document.querySelectorAll('[data-view]').forEach(linkToItsView);
  document.querySelectorAll('#undo pre').forEach(offerToCopy);
  document.querySelectorAll('.scroll').forEach(sayWhenCutOff);
  draw();
  document.documentElement.classList.remove('loading');
  showFilteredItems();
});
window.addEventListener('hashchange', () => {
  draw();
  showFilteredItems();
});
window.addEventListener('pageshow', event => event.persisted && draw());

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function currentView() {
  return new URLSearchParams(location.hash.slice(1));
}

function draw() {
  const view = currentView();
  for (const drawer of drawers) drawer(view);
}

// addressWith returns the address of this view with other values for some keys. A key may have a list.
function addressWith(values) {
  const view = currentView();
  for (const [key, value] of Object.entries(values)) {
    view.delete(key);
    for (const each of [value].flat().filter(Boolean)) view.append(key, each);
  }
  return `#${view}`;
}

// noFilters returns the values that take every filter off this view, and leave its order.
function noFilters() {
  return Object.fromEntries([...currentView().keys()].filter(key => !key.startsWith('sort')).map(key => [key, '']));
}

// change sets keys of the view. Back returns to the view before, unless this one replaces it.
function change(values, replace = false) {
  history[replace ? 'replaceState' : 'pushState'](null, '', addressWith(values));
  holdStill(document.getElementById('controls') ?? document.body, draw);
}

// holdStill keeps an element under the pointer, though a notice comes above it or the page becomes shorter.
function holdStill(element, redraw) {
  const before = element.getBoundingClientRect().top;
  redraw();
  const moved = element.getBoundingClientRect().top - before;
  const top = scrollY + moved;
  document.documentElement.style.minHeight = `${top + innerHeight}px`;
  scrollTo({ top });
}

// goToItems brings the table into sight, and the keyboard's focus to its heading or one of its controls.
function goToItems(id = 'items-heading') {
  document.getElementById('controls').closest('section').scrollIntoView();
  const target = document.getElementById(id);
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// showFilteredItems is for an address that someone shared. It is about the table, and not the top of the page.
function showFilteredItems() {
  const inUse = document.activeElement?.closest('#controls');
  if (document.querySelector('.filtered:not([hidden])') && !inUse) goToItems();
}

// viewLink leads to all the items with these values. It drops other filters, since it stands beside a count.
function viewLink(values, ...children) {
  const link = make('a', {}, ...children);
  const alone = () => ({ ...noFilters(), ...values });
  drawers.push(() => link.href = addressWith(alone()));
  link.addEventListener('click', event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    change(alone());
    goToItems();
  });
  return link;
}

// linkToItsView makes a link of words that name a view of the table.
function linkToItsView(words) {
  words.replaceWith(viewLink(Object.fromEntries(new URLSearchParams(words.dataset.view)), ...words.childNodes));
}

// linkFigures leads from each total to the rows that it counts.
function linkFigures(choices) {
  for (const figure of document.querySelectorAll('.figures li')) {
    const label = figure.lastChild.textContent.trim().replace(/^with /, '');
    const choiceWith = value => choices.find(choice => choice.values.includes(value));
    const value = [figure.dataset.value, label, label.split(':')[0]].find(choiceWith);
    const choice = choiceWith(value);
    if (choice) figure.append(viewLink({ [choice.key]: value }, figure.lastChild));
  }
}

// oneTabStop lets Tab pass a long list in one press. The arrow keys, Home and End move within it.
// It returns a function to call when the list has other members.
function oneTabStop(list, selector) {
  const members = () => [...list.querySelectorAll(selector)];
  const stopAt = chosen => members().forEach(member => member.tabIndex = member === chosen ? 0 : -1);
  const stopAtFirst = () => stopAt(members()[0]);
  stopAtFirst();
  list.addEventListener('focusin', ({ target }) => target.matches(selector) && stopAt(target));
  list.addEventListener('keydown', event => {
    const at = members().indexOf(event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: members().length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    members()[to]?.focus();
  });
  return stopAtFirst;
}

// offerToCopy selects a command when it has the focus, and adds a button that copies it.
function offerToCopy(box) {
  const select = () => getSelection().selectAllChildren(box.firstElementChild);
  const [button, status] = [make('button', { type: 'button' }, 'Copy the command'), make('span', { role: 'status' })];
  box.addEventListener('focus', select);
  button.addEventListener('click', () => {
    select();
    // Unlike navigator.clipboard, this also works on a page that is served over plain HTTP.
    status.textContent = document.execCommand('copy') ? 'Copied.' : 'The browser did not allow that.';
  });
  box.after(make('p', { className: 'copy' }, button, ' ', status));
}

// sayWhenCutOff is needed since a phone shows no scroll bars.
function sayWhenCutOff(box) {
  const hint = make('p', { className: 'hint', hidden: true });
  box.before(hint);
  new ResizeObserver(() => {
    const ways = [
      box.scrollWidth > box.clientWidth + 1 && 'sideways →', box.scrollHeight > box.clientHeight + 1 && 'down ↓',
    ].filter(Boolean);
    hint.textContent = `The table scrolls ${ways.join(' and ')}`;
    hint.hidden = ways.length === 0;
  }).observe(box);
}
