package schedule

import (
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// Metrics tell Prometheus how the sweeps go. Their names are a promise to users.
type Metrics struct {
	registry                        *prometheus.Registry
	lastSuccess, duration, deferred prometheus.Gauge
	items, pointsLeft               *prometheus.GaugeVec
	actions                         *prometheus.CounterVec
	errors                          prometheus.Counter

	// These are nil without --answer-every.
	answerSuccess, answerInterval            prometheus.Gauge
	answerSweeps, answerErrors, answerPoints prometheus.Counter
	answerActions                            *prometheus.CounterVec
}

// NewMetrics leaves out the metrics of answering sweeps, unless there will be some.
func NewMetrics(answers bool) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.lastSuccess = m.gauge("last_success_timestamp_seconds", "When the last complete sweep ended; 0 before the first.")
	m.duration = m.gauge("last_sweep_duration_seconds", "How long the last sweep took.")
	m.deferred = m.gauge("deferred_items", "Items that the last sweep left for the next.")
	m.items = m.gauges("items", "Open items by stage, as the last complete sweep found them.", "stage")
	m.pointsLeft = m.gauges("api_points_left", "Points left in the hour; absent where the server sets no limit.")
	m.actions = m.actionCounters("actions_total", "Steps taken, by action.")
	m.errors = m.counter("errors_total", "Errors in reports, skipped sweeps, and sweeps with an unusable policy file.")
	if !answers {
		return m
	}
	m.answerSuccess = m.gauge("answer_last_success_timestamp_seconds", "When the last complete answering sweep ended.")
	m.answerInterval = m.gauge("answer_interval_seconds", "The time from the last answering sweep to the next.")
	m.answerSweeps = m.counter("answer_sweeps_total", "Answering sweeps, complete or not.")
	m.answerErrors = m.counter("answer_errors_total", "Errors in answering sweeps.")
	m.answerPoints = m.counter("answer_api_points_total", "Points that answering sweeps have spent.")
	m.answerActions = m.actionCounters("answer_actions_total", "Steps taken by answering sweeps, by action.")
	return m
}

func (m *Metrics) gauges(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(m.registry).NewGaugeVec(prometheus.GaugeOpts{Name: "reaper_" + name, Help: help}, labels)
}

func (m *Metrics) gauge(name, help string) prometheus.Gauge {
	return m.gauges(name, help).WithLabelValues()
}

func (m *Metrics) counter(name, help string) prometheus.Counter {
	return promauto.With(m.registry).NewCounter(prometheus.CounterOpts{Name: "reaper_" + name, Help: help})
}

func (m *Metrics) actionCounters(name, help string) *prometheus.CounterVec {
	options := prometheus.CounterOpts{Name: "reaper_" + name, Help: help}
	counters := promauto.With(m.registry).NewCounterVec(options, []string{"action"})
	for _, action := range result.Actions {
		counters.WithLabelValues(string(action)) // The first step then shows as an increase.
	}
	return counters
}

func countActions(counters *prometheus.CounterVec, r *result.Report) {
	if !r.DryRun {
		for action, count := range r.Totals().Actions {
			counters.WithLabelValues(string(action)).Add(float64(count))
		}
	}
}

// CountErrors counts errors of a full sweep.
func (m *Metrics) CountErrors(n int) { m.errors.Add(float64(n)) }

// record sets the metrics of a full sweep that has run, except for its errors.
func (m *Metrics) record(r *result.Report, took time.Duration) {
	totals := r.Totals()
	m.duration.Set(took.Seconds())
	m.deferred.Set(float64(totals.Statuses[result.Deferred]))
	if left := r.API.PointsLeft; left != nil {
		m.pointsLeft.WithLabelValues().Set(float64(*left))
	}
	countActions(m.actions, r)
	if r.Complete {
		for _, stage := range []item.Stage{item.Fresh, item.Stale, item.Rotten, item.Frozen} {
			m.items.WithLabelValues(string(stage)).Set(float64(totals.Stages[stage]))
		}
		m.lastSuccess.SetToCurrentTime()
	}
}

// recordAnswer leaves the gauges of full sweeps alone.
func (m *Metrics) recordAnswer(r *result.Report, complete bool, interval time.Duration) {
	m.answerSweeps.Inc()
	m.answerInterval.Set(interval.Seconds())
	m.countAnswers(r)
	if complete {
		m.answerSuccess.SetToCurrentTime()
	}
}

// countAnswers counts the points, errors and steps of a sweep that only answered people.
func (m *Metrics) countAnswers(r *result.Report) {
	m.answerPoints.Add(float64(r.API.Points))
	m.answerErrors.Add(float64(len(r.Errors)))
	countActions(m.answerActions, r)
	countActions(m.actions, r) // It counts every step, whichever kind of sweep took it.
}

// Handler serves /metrics and /healthz.
// The latter says only that the process is alive, since a restart would not mend a failing sweep.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}
