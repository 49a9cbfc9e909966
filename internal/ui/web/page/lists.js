// The tabs about the whole workflow.

import {get} from './api.js';
import {button, bytes, count, duration, html, moment, note, number, table} from './dom.js';
import {operatorOf} from './model.js';
import {runBadge} from './states.js';

const scrolled = content => html('div', {class: 'scroll'}, content);

const ownerOf = result => result.owner ?? operatorOf(result.port);

export async function saved({actions, signal}) {
  const results = await get('saved', {}, signal);
  if (results.length === 0) return note('Nothing is saved.');
  return [
    html('div', {class: 'bar'}, `${count(results.length, 'saved result')}, ${bytes(results.reduce((sum, result) => sum + result.bytes, 0))}`,
      html('span', {class: 'gap'}), button('Evict all', () => confirm('Evict all of this workflow\'s saved results?') && actions.evict([]))),
    scrolled(table(['Port', '>Rows', '>Size', '>Saves', 'Last used', 'Usable now', 'What', ''], results.map(result => [
      result.port, number(result.rows), bytes(result.bytes), duration(result.compute_seconds), moment(result.used),
      html('span', {title: result.reason}, result.usable ? 'yes' : 'no'), html('span', {class: 'quiet', title: result.about}, result.about),
      button('Evict', () => actions.evict([ownerOf(result)]), {'data-evict': result.port, title: `Evict every saved result of ${ownerOf(result)}`}),
    ]))),
  ];
}

export async function runs({signal}) {
  const all = await get('runs', {}, signal);
  return [
    html('div', {class: 'bar'}, `Reuse saved about ${duration(all.reduce((sum, run) => sum + run.seconds_saved, 0))} in the latest ${count(all.length, 'run')}.`),
    scrolled(table(['Started', 'State', '>Steps run', '>Took', '>Saved', 'Run', ''], all.map(run => [
      moment(run.started), runBadge(run), `${run.ran} of ${run.steps}`, duration(run.seconds), run.seconds_saved ? duration(run.seconds_saved) : '',
      html('span', {class: 'quiet'}, run.run), html('span', {class: 'quiet', title: run.error?.message}, run.error?.message),
    ]))),
  ];
}

export function schedule({levels, actions}) {
  const step = id => button(id, () => actions.reveal(operatorOf(id)), {class: 'chip'});
  return scrolled(table(['>Level', '>Region', '', 'Steps that run together'], levels.flatMap((regions, level) => regions.map(region =>
    [String(level), String(region.id), region.skipped ? 'skipped' : '', html('div', {class: 'chips'}, region.steps.map(step))]))));
}

export async function nodes({signal}) {
  return scrolled(table(['Node', 'Address', '>Cores', 'Controls runs', 'Started'], (await get('nodes', {}, signal)).map(node =>
    [node.name, node.address || 'in this process', number(node.cores), node.controls ? 'yes' : 'no', moment(node.started)])));
}
