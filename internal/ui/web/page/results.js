// The tabs that read the chosen operator's result.

import {address, get} from './api.js';
import {button, count, html, note, number, table} from './dom.js';

function portPicker({operator, port, actions}) {
  return operator.ports.length > 1 && html('select', {'aria-label': 'Port', onchange: event => actions.show({port: event.target.value, offset: 0})},
    operator.ports.map(p => html('option', {selected: p.name === port}, p.name)));
}

// withResult shows what a request gives, or else why the port has no result.
async function withResult(context, name, query, show) {
  const {operator, run, live, planned, port, actions, signal} = context;
  if (!port) return note('A writer has no result of its own. Choose the operator before it.');
  if (!run) return note('Nothing has run yet.');
  if (['running', 'paused'].includes(operator.state)) return note('Its rows come here once it has finished, if the run stores them.');
  try {
    const drawn = show(await get(name, {run, port, ...query}, signal));
    return [planned && html('p', {id: 'earlier', class: 'quiet'}, 'These rows are from the latest run, not from the plan above.'), ...drawn];
  } catch (error) {
    if (live) {
      const awaited = operator.state === 'pending' || error.kind === 'not_stored';
      return note(awaited ? 'Its rows come here when the run has ended, if it stores them.' : error.message);
    }
    return [
      html('div', {class: 'bar'}, portPicker(context)),
      note(error.kind === 'not_stored' ? `The latest run did not store ${operator.isQuery ? operator.name : port}. ` : `${error.message} `,
        button(operator.isQuery ? 'Compute its rows' : 'Run up to here', () => actions.run({until: [operator.name]}), {id: 'until'})),
    ];
  }
}

function pager({offset, actions}, {total, page, rows}) {
  const last = Math.max(Math.ceil(total / page) - 1, 0) * page;
  const go = (label, id, to) => button(label, () => actions.show({offset: to}), {id, disabled: to === offset || to < 0 || to > last});
  const jump = event => actions.show({offset: Math.min(Math.floor(Math.max(event.target.value - 1, 0) / page) * page, last)});
  return [
    go('First', 'first', 0), go('Previous', 'previous', offset - page), go('Next', 'next', offset + page), go('Last', 'last', last),
    html('span', {id: 'range'}, rows.length ? `${number(offset + 1)}–${number(offset + rows.length)} of ${count(total, 'row')}` : count(total, 'row')),
    total > page && html('input', {type: 'number', min: 1, max: total, placeholder: 'Go to row', 'aria-label': 'Go to row', onchange: jump}),
  ];
}

export function rows(context) {
  const {run, port, offset} = context;
  return withResult(context, 'rows', {offset}, page => {
    const side = i => page.columns[i].numeric && 'number';
    return [
      html('div', {class: 'bar'}, portPicker(context), pager(context, page),
        page.width > page.columns.length && html('span', {class: 'quiet'}, `the first ${page.columns.length} of ${count(page.width, 'column')}`),
        html('span', {class: 'gap'}), html('span', {class: 'quiet'}, 'Download'),
        Object.entries({csv: 'CSV', parquet: 'Parquet', jsonl: 'JSON Lines', arrow: 'Arrow'}).map(([format, label]) =>
          html('a', {href: address('download', {run, port, format}), download: true, id: format}, label))),
      html('div', {class: 'scroll'}, html('table', {class: 'data'},
        html('thead', {}, html('tr', {}, html('th'), page.columns.map((column, i) => html('th', {class: side(i)}, column.name, html('small', {}, column.type))))),
        html('tbody', {}, page.rows.map((cells, row) => html('tr', {},
          html('th', {class: 'number'}, number(offset + row + 1)),
          cells.map((cell, i) => html('td', {class: side(i)}, cell ?? html('i', {class: 'quiet'}, 'null')))))))),
    ];
  });
}

function histogram({bars, by}) {
  const most = Math.max(...bars.map(bar => bar.rows), 1);
  return html('span', {class: 'histogram', role: 'img', 'aria-label': `Rows by ${by}`}, bars.map(({label, rows}) => {
    const bar = html('span');
    bar.style.height = `${rows && Math.max(100 * rows / most, 6)}%`;
    return html('span', {title: `${label}: ${count(rows, 'row')}`}, bar);
  }));
}

function caption({by, bars}) {
  if (by === 'value') return bars.slice(0, 4).map(bar => bar.label).join(', ') + (bars.length > 4 ? ', …' : '');
  return by === 'length' ? 'by length' : '';
}

export function columns(context) {
  return withResult(context, 'profile', {}, ({columns, profiles, total}) => [
    context.operator.ports.length > 1 && html('div', {class: 'bar'}, portPicker(context)),
    html('div', {class: 'scroll'}, table(['Column', 'Type', '>Nulls', 'Least', 'Greatest', `Spread of ${count(total, 'row')}`, ''], columns.map((column, i) => {
      const p = profiles[i] ?? {nulls: 0, bars: []};
      return [
        column.name, html('span', {class: 'quiet'}, column.type), p.nulls ? `${number(p.nulls)} (${(100 * p.nulls / total).toFixed(1)}%)` : '0',
        p.least, p.greatest, histogram(p), html('span', {class: 'quiet'}, caption(p)),
      ];
    }))),
  ]);
}
