//go:build unix

package clustertest

import (
	"strings"
	"testing"
)

// rewrittenWorkflow is large enough for each rewrite to apply.
const rewrittenWorkflow = `
name: rewritten
operators:
  ids:    {type: range, count: 200000}
  events: {type: derive, input: ids, columns: {shop: i % 100, amount: i * 7 % 1000, note: "'n' || i"}}
  few:    {type: range, count: 120}
  named:  {type: derive, input: few, columns: {low: i * 10, high: i * 10 + 9}}
  shops:  {type: select, input: named, rename: {i: shop}}
  joined: {type: join, left: shops, right: events, keys: shop, kind: left}
  a:      {type: aggregate, input: joined, columns: {n: count(*)}}
  placed: {type: join, left: events, right: shops, where: amount between low and high, suffix: _r}
  b:      {type: aggregate, input: placed, columns: {n: sum(shop_r)}}
  ranked: {type: window, input: events, partition_by: shop, order_by: i desc, columns: {place: row_number()}}
  best:   {type: filter, input: ranked, where: place <= 2}
  c:      {type: aggregate, input: best, columns: {n: min(i)}}
  sorted: {type: sort, input: events, by: [amount desc, i]}
  top:    {type: limit, input: sorted, count: 2}
  d:      {type: aggregate, input: top, columns: {n: sum(i)}}
  all:    {type: union, inputs: [a, b, c, d]}
  result: {type: sort, input: all, by: n}
`

func TestRewrittenPlanOnThreeNodes(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	file := a.user.file("rewritten.yaml", rewrittenWorkflow)
	explained := a.command("plan", file, "--explain").wantExit(0)
	for _, sign := range []string{"left input as the table", "range join", "top 2 per partition", "order not restored", "top 1,000", "] of 4"} {
		if !strings.Contains(explained, sign) {
			t.Errorf("the plan lacks %q:\n%s", sign, explained)
		}
	}
	a.run(file).wantNodes(t, "placed/probe", "a", "b", "c")
	wantText(t, "the result", b.result(file), "n\n2714\n199800\n200020\n9900000\n")
	b.run(file).wantAllReused(t)
}

// movedWorkflow joins its two large tables first, filters last, and computes one table twice.
const movedWorkflow = `
name: moved
operators:
  ids:     {type: range, count: 200000}
  events:  {type: derive, input: ids, columns: {shop: i % 100}}
  more:    {type: range, count: 200000}
  prices:  {type: derive, input: more, columns: {price: i % 7}}
  few:     {type: range, count: 100}
  named:   {type: derive, input: few, columns: {size: i * 2}}
  shops:   {type: select, input: named, rename: {i: code}}
  priced:  {type: join, left: events, right: prices, keys: i}
  placed:  {type: join, left: priced, right: shops, where: shop = code}
  kept:    {type: filter, input: placed, where: size = 6}
  a:       {type: aggregate, input: kept, columns: {n: count(*)}}
  b:       {type: aggregate, input: prices, columns: {n: max(price)}}
  again:   {type: aggregate, input: prices, columns: {n: max(price)}}
  result:  {type: union, inputs: [a, b, again]}
`

func TestMovesAreRepeatedOnThreeNodes(t *testing.T) {
	t.Parallel()
	a, b, _ := newCluster(t).startThree()
	file := a.user.file("moved.yaml", movedWorkflow)
	explained := a.command("plan", file, "--explain").wantExit(0)
	for _, sign := range []string{"kept/on_shops", "run in another order", "it has the same rows as b"} {
		if !strings.Contains(explained, sign) {
			t.Errorf("the plan lacks %q:\n%s", sign, explained)
		}
	}
	a.run(file).wantNodes(t, "placed/probe", "a", "b", "c")
	wantText(t, "the result", b.result(file), "n\n2000\n6\n6\n")
	b.run(file).wantAllReused(t)
}
