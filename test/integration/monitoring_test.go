package integration

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/harness"
)

// figures holds, by a series' labels, its value or the least and most that it may be.
type figures map[string][]float64

type prometheusServer struct {
	api promv1.API
	// aliases gives generated namespaces the names that expectations use.
	aliases *strings.Replacer
}

// prometheusConfig leaves the transport and the handling of labels to the ServiceMonitor.
const prometheusConfig = `
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [%q]
scrape_configs:
- job_name: conseqa-operator-metrics
  scheme: %q
  metrics_path: %q
  honor_labels: %t
  tls_config: {insecure_skip_verify: %t}
  authorization: {credentials: %q}
  static_configs:
  - {targets: [%q], labels: {instance: first, namespace: conseqa-system}}
  - {targets: [%q], labels: {instance: second, namespace: conseqa-system}}
`

func startPrometheus(t *testing.T, token, first, second string) promv1.API {
	t.Helper()
	type endpoint struct {
		Scheme, Path string
		HonorLabels  bool
		TLSConfig    struct{ InsecureSkipVerify bool }
	}
	type monitor struct {
		Spec struct{ Endpoints []endpoint }
	}
	e := readYAML[monitor](t, "../../config/prometheus/servicemonitor.yaml").Spec.Endpoints[0]
	folder, address := t.TempDir(), freeAddress(t)
	config := filepath.Join(folder, "prometheus.yaml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, prometheusConfig,
		writeRules(t, folder), e.Scheme, e.Path, e.HonorLabels, e.TLSConfig.InsecureSkipVerify, token, first, second), 0o600))

	server, err := cluster.Run(prometheusCommand(t, "prometheus",
		"--config.file="+config, "--storage.tsdb.path="+folder, "--web.listen-address="+address))
	must(t, err)
	t.Cleanup(func() {
		server.Kill()
		if t.Failed() {
			t.Logf("Prometheus's log ends:\n%s", lastLines(server, ""))
		}
	})
	client, err := promapi.NewClient(promapi.Config{Address: "http://" + address})
	must(t, err)
	return promv1.NewAPI(client)
}

func (p prometheusServer) compare(t *testing.T, query string, want figures) error {
	result, _, err := p.api.Query(t.Context(), query, time.Time{})
	if err != nil {
		return fmt.Errorf("%s: %w", query, err)
	}
	vector, isVector := result.(model.Vector)
	right := isVector && len(vector) == len(want)
	for _, sample := range vector {
		labels := model.LabelSet(sample.Metric).String()
		bounds, value := want[p.aliases.Replace(labels[1:len(labels)-1])], float64(sample.Value)
		right = right && len(bounds) > 0 && bounds[0] <= value && value <= bounds[len(bounds)-1]
	}
	if !right {
		return fmt.Errorf("%s gives\n%v\nwant %v", query, result, want)
	}
	return nil
}

func (p prometheusServer) await(t *testing.T, query string, want figures) {
	t.Helper()
	eventually(t, func() error { return p.compare(t, query, want) })
}

// replayMetrics keeps a stopped replica's last series in Prometheus.
func replayMetrics(t *testing.T, address, body string) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4")
			fmt.Fprint(w, body)
		}),
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
}

func serviceAccountToken(t *testing.T, namespace, name string) string {
	t.Helper()
	kubectl(t, "create", "serviceaccount", name, "-n", namespace)
	token, err := cluster.Token(namespace, name)
	must(t, err)
	return token
}

func TestMonitoringLive(t *testing.T) {
	withOwnOperator(t)
	good, bad, unselected := newShop(t), newShop(t), newShop(t)
	token := serviceAccountToken(t, good.namespace, "prometheus")
	kubectl(t, "create", "clusterrolebinding", good.namespace,
		"--clusterrole=conseqa-operator-metrics-reader", "--serviceaccount="+good.namespace+":prometheus")

	first, second := freeAddress(t), freeAddress(t)
	prometheus := prometheusServer{
		api:     startPrometheus(t, token, first, second),
		aliases: strings.NewReplacer(good.namespace, "shop", bad.namespace, "billing", unselected.namespace, "other"),
	}
	elect := []string{"--leader-elect", "--leader-election-namespace=" + harness.OperatorNamespace, "--settle-period=1h"}
	leader := startProbed(t, append(elect, "--metrics-bind-address="+first)...)
	for _, s := range []shop{good, bad, unselected} {
		create(t, s.topic, s.pool, s.subscription, s.router)
		s.awaitReady(t)
	}
	standby := startProbed(t, append(elect, "--metrics-bind-address="+second)...)
	prometheus.await(t, "sum(up)", figures{"": {2}})
	prometheus.await(t, `count by (instance) (conseqa_requirement{verdict="Proven"})`, figures{`instance="first"`: {6}})

	good.realizePool(t, "StatefulSet")
	good.realizeRouter(t)
	rolling := shop{namespace: bad.namespace, pool: newShop(t).pool}
	rolling.pool.Namespace, rolling.pool.Name = bad.namespace, "rolling"
	create(t, rolling.pool)
	rolling.realizePool(t, "Deployment")
	edit(t, bad.router, "{routing: {memberAssignment: RoundRobin}}")
	edit(t, bad.subscription, `{delivery: Unspecified, requirements: [`+
		`{name: per-order, property: Ordered, key: [order_id]}, {name: "<b>\"é\"\n\\ {{ $x }}", property: Retried}]}`)

	expected := readYAML[map[string]figures](t, monitoringData+"panels_live.yaml")
	queries := panelQueries(t, expected, "("+good.namespace+"|"+bad.namespace+")")
	awaitPanels := func(t *testing.T) {
		eventually(t, func() (err error) {
			for title, query := range queries {
				err = errors.Join(err, prometheus.compare(t, query, expected[title]))
			}
			return err
		})
	}
	t.Run("every panel, with a standby", awaitPanels)

	t.Run("the namespace variable", func(t *testing.T) {
		variables := readYAML[grafanaDashboard](t, dashboardFile).Templating.List
		query := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).ReplaceAllString(variables[len(variables)-1].Query, "group by ($2) ($1)")
		prometheus.await(t, query, figures{`namespace="shop"`: {1}, `namespace="billing"`: {1}, `namespace="other"`: {1}})
	})

	t.Run("the lost proof and the contradiction alone are on their way to an alert", func(t *testing.T) {
		prometheus.await(t, `count by (alertname, namespace, requirement) (ALERTS)`, figures{
			`alertname="ConseqaProofLost", namespace="billing", requirement="per-account"`: {1},
			`alertname="ConseqaFactContradicted", namespace="billing"`:                     {1},
		})
	})

	t.Run("no label holds a message", func(t *testing.T) { requireTerseLabels(t, prometheus.api) })

	t.Run("a scrape needs a token and permission", func(t *testing.T) {
		stranger := serviceAccountToken(t, good.namespace, "stranger")
		for _, address := range []string{first, second} {
			for credential, want := range map[string]int{
				"": http.StatusUnauthorized, "forged": http.StatusInternalServerError, stranger: http.StatusForbidden, token: http.StatusOK,
			} {
				status, body := scrape(t, address, credential)
				if status != want || strings.Contains(body, "conseqa_") != (want == http.StatusOK) {
					t.Errorf("status %d, want %d: %.200s", status, want, body)
				}
			}
		}
	})

	t.Run("a deleted object's series vanish", func(t *testing.T) {
		for _, object := range []v1alpha1.Object{unselected.topic, unselected.pool, unselected.subscription, unselected.router} {
			remove(t, object)
		}
		prometheus.await(t, fmt.Sprintf(`{__name__=~"conseqa_.+", namespace=%q}`, unselected.namespace), nil)
	})

	t.Run("every panel, with the series of an old leader", func(t *testing.T) {
		_, last := scrape(t, first, token)
		must(t, leader.Stop())
		replayMetrics(t, first, last)
		prometheus.await(t, "count(conseqa_leader_since_timestamp_seconds)", figures{"": {2}})
		remove(t, bad.router)
		prometheus.await(t, queries["Refused"], figures{"": {0}})
		create(t, bad.router)
		awaitPanels(t)
	})
	// Killed, it would keep the Lease from the next test.
	must(t, standby.Stop())
}

// requireTerseLabels allows one word in each label of ours, but for the user's own name of a requirement.
func requireTerseLabels(t *testing.T, api promv1.API) {
	t.Helper()
	all, _, err := api.Series(t.Context(), []string{`{__name__=~"conseqa_.+"}`}, time.Time{}, time.Time{})
	must(t, err)
	word := regexp.MustCompile(`^[\w.+-]+$`)
	names := map[model.LabelName]bool{}
	for _, series := range all {
		for name, value := range series {
			names[name] = true
			if name != "requirement" && !word.MatchString(string(value)) {
				t.Errorf("the label %s of %s is more than a word", name, series)
			}
		}
	}
	const want = "[__name__ basis fact instance job kind le name namespace property reason requirement result status type verdict]"
	if got := fmt.Sprint(slices.Sorted(maps.Keys(names))); got != want {
		t.Errorf("the labels are %s, want %s", got, want)
	}
}
