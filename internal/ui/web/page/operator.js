// The tabs that describe the chosen operator without asking the program for anything.

import {button, bytes, count, duration, html, note, number, table} from './dom.js';
import {badge} from './states.js';

const sum = (outputs, key) => outputs.reduce((total, out) => total + (out[key] ?? 0), 0);

function stepRow(step) {
  const ran = value => step.state ? value : '';
  return [
    step.id, step.level === undefined ? '' : `${step.level} / ${step.region}`, step.workers ? `${step.workers}${step.nodes?.length > 1 ? ` on ${step.nodes.join(', ')}` : ''}` : '',
    ran(number(step.rows_in)), step.outputs.every(out => out.rows !== undefined) && (step.state || step.outputs.some(out => out.saved)) ? number(sum(step.outputs, 'rows')) : '',
    ran(duration(step.seconds)), ran(duration(step.held_seconds)),
  ];
}

function calls(step) {
  if (step.calls === undefined) return 'It may make calls.';
  return [
    count(step.calls, 'new call'),
    step.calls_remembered && `${number(step.calls_remembered)} remembered`,
    step.rows_set_aside && `${count(step.rows_set_aside, 'row')} set aside`,
    step.seconds_left >= 1 && `about ${duration(step.seconds_left)} left`,
  ].filter(Boolean).join(', ') + '.';
}

function remarks({steps, ports}) {
  const last = steps.at(-1) ?? {}, spilled = sum(steps, 'spilled_bytes');
  return [
    ...ports.filter(port => port.stored && port.stored_because).map(port => `${port.name} is stored, since ${port.stored_because}.`),
    last.makes_calls && calls(last),
    last.may_be_spared && 'It is spared if what it reads is as before.',
    steps.some(step => step.outputs.some(out => out.same_rows)) && 'It gave the same rows as before.',
    last.iteration && `Round ${number(last.iteration)}.`,
    last.mixed && 'An update reached it, so its result is not reused.',
    spilled && `It spilled ${bytes(spilled)} to disk.`,
  ].filter(Boolean);
}

export function overview({operator, error, actions}) {
  const {name, steps, ports, settings} = operator;
  const reasons = [...new Set(steps.toReversed().map(step => step.reason))].slice(0, 1);
  return html('div', {class: 'columns'},
    html('div', {class: 'wide'},
      html('p', {}, badge(operator.state), ' ', html('span', {id: 'reason'}, reasons[0] ?? 'the latest run left it out')),
      error && html('pre', {class: 'error'}, error),
      remarks(operator).map(text => html('p', {class: 'quiet'}, text)),
      steps.length > 0 && table(['Step', 'Level / region', 'Workers', '>Rows in', '>Rows out', '>Busy', '>Held'], steps.map(stepRow)),
      html('p', {class: 'buttons'},
        button('Run up to here', () => actions.run({until: [name]}), {id: 'until'}),
        button('Force', () => actions.run({force: [name]}), {id: 'force', title: 'Run it, and all below it, again'}))),
    html('div', {},
      html('h2', {}, operator.type, html('span', {class: 'quiet'}, operator.line ? ` in line ${operator.line}${operator.file ? ` of ${operator.file}` : ''}` : '')),
      html('dl', {}, settings.map(([key, value]) => [html('dt', {}, key), html('dd', {}, html('pre', {}, value))]))),
    ports[0]?.columns && html('div', {},
      html('h2', {}, count(ports[0].columns.length, 'column')),
      html('dl', {}, ports[0].columns.slice(0, 500).map(column => [html('dt', {class: 'plain'}, column.name), html('dd', {class: 'quiet'}, column.type)]))));
}

export function log({lines, error}) {
  if (lines.length === 0 && !error) return note('It has printed nothing in the latest run.');
  return [
    lines.length > 0 && html('pre', {}, lines.map(line => `${line.node ? `[${line.node}] ` : ''}${line.text}\n`).join('')),
    error && html('pre', {class: 'error'}, error),
  ];
}
