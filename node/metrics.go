package node

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	control "github.com/reprise-flow/reprise/controller/service"
	"github.com/reprise-flow/reprise/internal/files/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// metrics serves /metrics in Prometheus's format.
func (n *Node) metrics() http.Handler {
	counts := func() control.Counts {
		if n.controllers == nil {
			return control.Counts{}
		}
		return n.controllers.Counts()
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, value func() int) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) }))
	}
	counter := func(name, help string, labels prometheus.Labels, value func() int) {
		options := prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
		registry.MustRegister(prometheus.NewCounterFunc(options, func() float64 { return float64(value()) }))
	}
	gauge("reprise_members", "Live members of the cluster.", func() int { return len(n.member.membership.Members()) })
	gauge("reprise_runs_live", "Runs that this node controls, the queued ones too.", func() int { return counts().Live })
	gauge("reprise_runs_queued", "Runs that wait for others to end.", func() int { return counts().Queued })
	counter("reprise_region_restarts_total", "Regions started again after a loss.", nil, func() int { return counts().Restarts })
	counter("reprise_runs_taken_over_total", "Runs that this node has taken over from others.", nil, func() int { return counts().TakenOver })
	counter("reprise_data_sent_bytes_total", "Bytes of batches sent to other nodes.", nil, func() int { return int(n.member.exchange.Sent.Load()) })
	counter("reprise_source_hashed_bytes_total", "Bytes of source files hashed.", nil, func() int { return int(source.HashedBytes.Load()) })
	counter("reprise_source_surveys_total", "Files and ranges of files inspected as a share of planning.", nil, func() int { return int(source.Answered.Load()) })
	for name, state := range map[string]pb.RunState{
		"completed": pb.RunState_RUN_STATE_COMPLETED, "failed": pb.RunState_RUN_STATE_FAILED, "cancelled": pb.RunState_RUN_STATE_CANCELLED,
	} {
		counter("reprise_runs_ended_total", "Runs that have ended.", prometheus.Labels{"state": name}, func() int { return counts().Ended[state] })
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return mux
}
