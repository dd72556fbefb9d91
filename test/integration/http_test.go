package integration

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"conseqa.dev/conseqa-operator/test/harness"
)

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := harness.FreeAddress()
	must(t, err)
	return address
}

// prober trusts any certificate, since the operator signs its own.
var prober = http.Client{
	Timeout:   patience,
	Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
}

// httpGet sends the bearer token, if there is one.
func httpGet(url, token string) (status int, body string, err error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := prober.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

// pageAt is empty if nothing answers.
func pageAt(address string) string {
	_, body, _ := httpGet("http://"+address, "")
	return body
}

// scrape reads a replica's metrics over TLS, as a client other than Prometheus.
func scrape(t *testing.T, address, token string) (status int, body string) {
	t.Helper()
	status, body, err := httpGet("https://"+address+"/metrics", token)
	must(t, err)
	return status, body
}

// gauge is the value of one series, or 0 if the operator does not export it.
func gauge(t *testing.T, address, series string) (value float64) {
	t.Helper()
	_, body, err := httpGet("http://"+address+"/metrics", "")
	must(t, err)
	if _, rest, found := strings.Cut(body, "\n"+series+" "); found {
		_, err = fmt.Sscan(rest, &value)
		must(t, err)
	}
	return value
}

func awaitResponse(t *testing.T, url, token string, want int) {
	t.Helper()
	eventually(t, func() error {
		status, _, err := httpGet(url, token)
		if err == nil && status != want {
			return fmt.Errorf("%s: status %d, want %d", url, status, want)
		}
		return err
	})
}
