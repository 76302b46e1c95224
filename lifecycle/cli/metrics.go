package cli

import (
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

// metrics are those of `serve`. Their names are a promise to users.
type metrics struct {
	registry                        *prometheus.Registry
	lastSuccess, duration, deferred prometheus.Gauge
	items, pointsLeft               *prometheus.GaugeVec
	actions                         *prometheus.CounterVec
	errors                          prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	gauge := func(name, help string) prometheus.GaugeOpts { return prometheus.GaugeOpts{Name: name, Help: help} }
	m := &metrics{
		registry:    registry,
		lastSuccess: with.NewGauge(gauge("reaper_last_success_timestamp_seconds", "When the last complete sweep ended; 0 before the first.")),
		duration:    with.NewGauge(gauge("reaper_last_sweep_duration_seconds", "How long the last sweep took.")),
		deferred:    with.NewGauge(gauge("reaper_deferred_items", "Items that the last sweep left for the next.")),
		items:       with.NewGaugeVec(gauge("reaper_items", "Open items by stage, as the last complete sweep found them."), []string{"stage"}),
		pointsLeft:  with.NewGaugeVec(gauge("reaper_api_points_left", "Points left in the hour; absent where the server sets no limit."), nil),
		actions:     with.NewCounterVec(prometheus.CounterOpts{Name: "reaper_actions_total", Help: "Steps taken, by action."}, []string{"action"}),
		errors:      with.NewCounter(prometheus.CounterOpts{Name: "reaper_errors_total", Help: "Errors in reports, skipped sweeps, and sweeps with an unusable policy file."}),
	}
	for _, action := range report.Actions {
		m.actions.WithLabelValues(string(action)) // so that the first step shows as an increase
	}
	return m
}

// record takes a nil report for a sweep that was skipped.
func (m *metrics) record(r *report.Report, took time.Duration) {
	if r == nil {
		m.errors.Inc()
		return
	}
	totals := r.Totals()
	m.duration.Set(took.Seconds())
	m.deferred.Set(float64(totals.Statuses[report.Deferred]))
	m.errors.Add(float64(len(r.Errors)))
	if left := r.API.PointsLeft; left != nil {
		m.pointsLeft.WithLabelValues().Set(float64(*left))
	}
	if !r.DryRun {
		for action, count := range totals.Actions {
			m.actions.WithLabelValues(string(action)).Add(float64(count))
		}
	}
	if r.Complete {
		for _, stage := range []lifecycle.Stage{lifecycle.Fresh, lifecycle.Stale, lifecycle.Rotten, lifecycle.Frozen} {
			m.items.WithLabelValues(string(stage)).Set(float64(totals.Stages[stage]))
		}
		m.lastSuccess.SetToCurrentTime()
	}
}

// handler's /healthz says only that the process is alive: a restart would not mend a failing sweep.
func (m *metrics) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}
