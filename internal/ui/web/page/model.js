// Turns the plan and the latest run, which are of steps, into operators and the links between them.

import {isLive} from './states.js';

const stepOf = port => port.slice(0, port.indexOf('.'));

export const operatorOf = port => port.split(/[./]/)[0];

// hasPorts is false for a step whose output lies between its operator's steps.
const hasPorts = step => step.outputs.every(out => out.name);

const linksOf = report => report.written_links ?? report.links;

function stateOf(steps, report, read) {
  const states = steps.filter(step => step.status === 'retained' || step.state).map(step => step.state);
  if (states.length === 0) {
    return steps.findLast(hasPorts).outputs.some(out => out.required || read.has(out.port)) ? 'reused' : 'skipped';
  }
  if (states.every(state => state === 'completed')) return 'completed';
  return ['failed', 'running', 'paused', 'cancelled'].find(state => states.includes(state)) ?? (!report.run || isLive(report) ? 'pending' : 'absent');
}

// view returns what to show. The graph is the whole plan's, although a run may cover only a part of it.
export function view({design, run, preview}) {
  const shape = design.plan ?? run, report = preview ? shape : run ?? shape;
  const operators = new Map(), links = new Map(), places = new Map();
  if (!shape) return {operators, links, report};

  const written = new Map(design.outline.operators.map(o => [o.name, o]));
  // Operators must come after their inputs. Rewrites may have put their steps in another order than the written links have.
  const place = new Map(shape.written_links?.map((link, index) => [operatorOf(link.to), index]));
  const inOrder = shape.steps.filter(hasPorts).sort((a, b) => (place.get(a.operator) ?? -1) - (place.get(b.operator) ?? -1));
  for (const {operator: name, outputs} of inOrder) {
    operators.set(name, {name, type: '', settings: [], ...written.get(name), isQuery: Boolean(shape.queries?.includes(name)), ports: outputs, steps: [], state: 'absent'});
  }
  report.levels.forEach((regions, level) => regions.forEach(region => region.steps.forEach(id => places.set(id, {level, region: region.id}))));
  for (const step of report.steps) operators.get(step.operator)?.steps.push({...step, ...places.get(step.id)});
  const read = new Set(report.links.filter(link => link.status === 'cache_read').map(link => link.from));
  for (const operator of operators.values()) {
    const outputs = operator.steps.findLast(hasPorts)?.outputs ?? [];
    operator.ports = operator.ports.map(({port, name, columns}) => ({name, columns, ...outputs.find(out => out.name === name), port}));
    if (operator.steps.length) operator.state = stateOf(operator.steps, report, read);
    for (const port of operator.ports) port.stored = Boolean(port.saved || port.stored_because && operator.state === 'completed');
  }

  const statuses = new Map(linksOf(report).map(link => [`${link.from}\n${link.to}`, link.status]));
  for (const link of linksOf(shape)) {
    const id = `${link.from}\n${link.to}`, from = operators.get(operatorOf(link.from)), to = operators.get(operatorOf(stepOf(link.to)));
    if (from !== to) {
      links.set(id, {id, from: from.name, to: to.name, output: from.ports.findIndex(p => p.port === link.from || p.name === link.from), status: statuses.get(id) ?? 'skipped'});
    }
  }
  return {operators, links, report};
}
