// Draws operators and links. The elements are made again only when the graph's shape changes.

import {Camera} from './camera.js';
import {count, html, setText, svg} from './dom.js';
import {layOut, size} from './layout.js';
import {outline, word} from './states.js';

const clip = (text, most) => [...text].length > most ? `${[...text].slice(0, most - 1).join('')}…` : text;

const portY = (operator, output) => (output - (operator.ports.length - 1) / 2) * 22;

function curve(points) {
  return points.map(([x, y], i) => {
    if (i === 0) return `M${x} ${y}`;
    const [fromX, fromY] = points[i - 1], middle = (fromX + x) / 2;
    return `C${middle} ${fromY} ${middle} ${y} ${x} ${y}`;
  }).join('');
}

// From afar a name gets two short lines, divided where its words are.
function halves(name) {
  const most = 8, letters = [...name];
  if (letters.length <= most) return [name];
  const at = letters.findLastIndex((letter, i) => i > 1 && i <= most && '_- '.includes(letter)) + 1 || most;
  return [letters.slice(0, at).join(''), clip(letters.slice(at).join(''), most)];
}

function rows({ports, state}) {
  const known = ['pending', 'absent'].includes(state) ? [] : ports.filter(port => port.rows !== undefined);
  const sum = known.reduce((total, port) => total + port.rows, 0);
  if (sum >= 1e6) return `${sum.toLocaleString('en', {notation: 'compact', minimumSignificantDigits: 4, maximumSignificantDigits: 4})} rows`;
  return known.length ? count(sum, 'row') : '';
}

function places({steps}) {
  const span = (letter, key) => letter + [...new Set(steps.map(step => step[key]))].join(',');
  return steps.some(step => step.level !== undefined) ? `${span('L', 'level')} ${span('R', 'region')}` : '';
}

export class Graph {
  cards = new Map();
  wires = new Map();

  constructor(frame, choose) {
    this.scene = frame.appendChild(svg('g'));
    this.camera = new Camera(frame, this.scene);
    this.choose = choose;
  }

  show({operators, links}, chosen) {
    const shape = JSON.stringify([[...operators.values()].map(o => [o.name, o.type, o.ports.length]), [...links.keys()]]);
    if (shape !== this.shape) {
      this.shape = shape;
      this.build(operators, [...links.values()]);
    }
    const regions = new Set(operators.get(chosen)?.steps.filter(step => step.status !== 'skipped').map(step => step.region));
    for (const operator of operators.values()) {
      const card = this.cards.get(operator.name), beside = operator.steps.some(step => regions.has(step.region));
      card.element.setAttribute('class', `operator ${operator.state}${operator.name === chosen ? ' chosen' : beside ? ' beside' : ''}`);
      card.element.setAttribute('aria-label', `${operator.name}, ${operator.type}, ${word(operator.state)}`);
      card.sign.setAttribute('d', outline(operator.state));
      setText(card.state, word(operator.state));
      setText(card.rows, rows(operator));
      setText(card.places, places(operator));
      operator.ports.forEach((port, i) => card.ports[i].classList.toggle('stored', port.stored));
    }
    for (const link of links.values()) {
      this.wires.get(link.id).setAttribute('class', `link ${link.status}${link.from === chosen || link.to === chosen ? ' near' : ''}`);
    }
  }

  build(operators, links) {
    const {nodes, lanes} = layOut([...operators.keys()], links);
    this.nodes = nodes;
    this.wires = new Map(links.map(link => {
      const from = nodes.get(link.from), to = nodes.get(link.to);
      const passed = lanes.get(link.id).flatMap(lane => [[lane.x, lane.y], [lane.x + size.width, lane.y]]);
      return [link.id, svg('path', {d: curve([[from.x + size.width, from.y + portY(operators.get(link.from), link.output)], ...passed, [to.x, to.y]])})];
    }));
    this.cards = new Map([...operators.values()].map(operator => [operator.name, this.card(operator, nodes.get(operator.name))]));
    this.scene.replaceChildren(...this.wires.values(), ...[...this.cards.values()].map(card => card.element));
    const {x, y, width, height} = this.scene.getBBox();
    this.camera.bounds = {left: x, top: y, right: x + Math.max(width, 1), bottom: y + Math.max(height, 1)};
    this.camera.settle();
  }

  card(operator, {x, y}) {
    const {width, height} = size, choose = () => this.choose(operator.name), lines = halves(operator.name);
    const card = {
      sign: svg('path', {class: 'sign'}),
      state: svg('text', {class: 'state near-only', x: 29, y: 56}),
      rows: svg('text', {class: 'rows near-only', x: width - 10, y: 38}),
      places: svg('text', {class: 'places near-only', x: width - 10, y: 56}),
      ports: operator.ports.map((port, i) =>
        svg('circle', {class: 'port', cx: width, cy: height / 2 + portY(operator, i), r: 4}, svg('title', {}, port.name))),
    };
    card.element = svg('g', {
      transform: `translate(${x} ${y - height / 2})`, tabindex: 0, role: 'button', 'data-name': operator.name,
      onclick: choose, onkeydown: event => ['Enter', ' '].includes(event.key) && choose(),
    },
    svg('title', {}, `${operator.name} (${operator.type})`),
    svg('rect', {class: 'halo', x: -6, y: -6, width: width + 12, height: height + 12, rx: 13}),
    svg('rect', {class: 'box', width, height, rx: 8}),
    svg('text', {class: 'name near-only', x: 10, y: 20}, clip(operator.name, 17)),
    svg('text', {class: 'type near-only', x: 10, y: 38}, clip(operator.type.replace(/^(read|write)_(parquet|arrow)$/, '$2'), 10)),
    lines.map((line, i) => svg('text', {class: 'short far-only', x: 34, y: height / 2 + 9 + (i - (lines.length - 1) / 2) * 26}, line)),
    Object.values(card));
    return card;
  }

  reveal(name) {
    const node = this.nodes?.get(name);
    if (node) this.camera.centre(node.x + size.width / 2, node.y);
  }
}

export function legend() {
  const entry = (text, shape) => html('span', {}, svg('svg', {viewBox: '0 0 26 14', 'aria-hidden': 'true'}, shape), text);
  const line = (text, status) => entry(text, svg('path', {class: `link ${status}`, d: 'M1 7h24'}));
  return [
    line('pipelined', 'pipelined'), line('stored first', 'materialized'), line('cache read', 'cache_read'), line('skipped', 'skipped'),
    entry('saved port', svg('circle', {class: 'port stored', cx: 16, cy: 7, r: 4})),
    html('span', {}, 'L level, R region; the chosen one\'s region is shaded'),
  ];
}
