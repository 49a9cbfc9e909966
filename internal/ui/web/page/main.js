// Holds the state and the user's choices, and draws the page from the two.

import {follow, post} from './api.js';
import {byId, count, duration, html, setText} from './dom.js';
import {Graph, legend} from './graph.js';
import {operatorOf, view} from './model.js';
import {Panel} from './panel.js';
import {Params} from './params.js';
import {badge, isLive, runBadge} from './states.js';

const state = {design: null, run: null, preview: false, problem: null, reachable: true, refusal: null};
const choice = {operator: null, tab: 'overview', port: null, offset: 0, evictions: 0};

async function ask(name, body) {
  try {
    state.refusal = null;
    await post(name, body);
  } catch (error) {
    state.refusal = error.message;
  }
  draw();
}

const actions = {
  show(changes) {
    Object.assign(choice, changes);
    draw();
  },
  choose(operator) {
    actions.show({operator, offset: 0, tab: ['rows', 'columns', 'log'].includes(choice.tab) ? choice.tab : 'overview'});
  },
  reveal(operator) {
    graph.reveal(operator);
    actions.choose(operator);
  },
  run(options) {
    params.settle();
    ask('run', {set: params.set(), ...options});
  },
  async evict(operators) {
    await ask('evict', {operators, set: params.set()});
    actions.show({evictions: choice.evictions + 1});
  },
};

const graph = new Graph(byId('graph'), actions.choose), panel = new Panel(actions);
const params = new Params({preview: () => ask('plan', {set: params.set()}), run: () => actions.run()});

function totals(report) {
  const retained = report.steps.filter(step => step.status === 'retained'), steps = count(report.steps.length, 'step');
  const sparable = report.steps.filter(step => step.may_be_spared).length;
  if (!report.run) return `A run would compute ${retained.length} of ${steps}${sparable ? `; ${sparable} may yet be spared` : ''}`;
  const done = retained.filter(step => step.state === 'completed').length, saved = report.seconds_saved >= 0.001 ? `; reuse saved about ${duration(report.seconds_saved)}` : '';
  const total = isLive(report) ? `${done} of ${count(retained.length, 'step')} done${saved}` : `Ran ${done} of ${steps} in ${duration(report.seconds)}${saved}`;
  return report.cut_off ? `${total}. ${report.cut_off}` : total;
}

function drawHeader({report}) {
  const {run, design} = state, name = report?.workflow ?? design.file;
  setText(byId('name'), name);
  document.title = `${name} · Reprise`;
  const shown = report?.run ? runBadge(report) : badge('pending', report ? 'planned' : 'waiting');
  if (shown.textContent !== byId('state').textContent) byId('state').replaceChildren(shown);
  setText(byId('totals'), report ? totals(report) : '');
  byId('pause').hidden = run?.state === 'paused';
  byId('resume').hidden = run?.state !== 'paused';
  byId('pause').disabled = byId('cancel').disabled = !isLive(run);
}

function drawProblem() {
  const {reachable, refusal, problem, run, preview} = state, banner = byId('problem');
  const error = !reachable ? 'The program has stopped. Start `reprise ui` again, and open the address that it prints.' :
    refusal ?? problem?.message ?? (preview ? null : run?.error?.message);
  const text = error ?? (preview ? '' : run?.warnings.join('\n') ?? '');
  banner.hidden = !text;
  banner.classList.toggle('warning', !error);
  setText(banner, text);
}

function draw() {
  if (!state.design) return;
  const shown = view(state), names = [...shown.operators.keys()];
  if (!shown.operators.has(choice.operator)) choice.operator = names.at(-1);
  if (names.join() !== state.names) {
    state.names = names.join();
    byId('names').replaceChildren(...names.map(name => html('option', {value: name})));
  }
  drawHeader(shown);
  drawProblem();
  params.show(state.design);
  graph.show(shown, choice.operator);
  panel.show(shown, state.run, choice);
}

byId('legend').append(...legend());
byId('run').onclick = () => actions.run();
for (const how of ['pause', 'resume', 'cancel']) byId(how).onclick = () => ask(`steer/${how}`, {run: state.run.run});
byId('zoom-in').onclick = () => graph.camera.zoom(1.3);
byId('zoom-out').onclick = () => graph.camera.zoom(1 / 1.3);
byId('fit').onclick = () => Object.assign(graph.camera, {moved: true}).fit();
byId('find').onchange = ({target}) => {
  const names = [...graph.cards.keys()], found = names.includes(target.value) ? target.value : names.find(name => target.value && name.includes(target.value));
  if (found) actions.reveal(found);
};

follow(event => {
  const before = state.run;
  Object.assign(state, event, {reachable: event !== null});
  if (state.run?.run !== before?.run) {
    state.refusal = null;
    choice.offset = 0;
  }
  if (state.run?.error?.step && (state.run.run !== before?.run || !before.error)) choice.operator = operatorOf(state.run.error.step);
  draw();
});
