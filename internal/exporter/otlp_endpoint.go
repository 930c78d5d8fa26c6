package exporter

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

var (
	// grpcTarget matches gRPC's own ways to name a server, which the library passes on.
	grpcTarget = regexp.MustCompile(`(?i)^(unix|unix-abstract|dns|passthrough):.*[^0-9]`)
	hostName   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)
)

// normalizeOTLPEndpoint rewrites the endpoint in the environment as a URL. The
// library takes it from there, and pushes to localhost if it cannot parse it.
func normalizeOTLPEndpoint() error {
	for _, name := range []string{"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"} {
		if env(name) == "" {
			continue
		}
		endpoint, err := otlpEndpointURL(env(name))
		if err != nil {
			return fmt.Errorf("%s: %w; write http://HOST:PORT or https://HOST:PORT, with an IPv6 address in brackets", name, err)
		}
		return os.Setenv(name, endpoint)
	}
	return nil
}

// otlpEndpointURL never repeats the whole text in an error: it may hold a password.
func otlpEndpointURL(text string) (string, error) {
	if grpcTarget.MatchString(text) {
		_, err := parseURL(text)
		return text, err
	}
	if !strings.Contains(text, "//") {
		text = "//" + text
	}
	endpoint, err := parseURL(text)
	if err != nil {
		return "", err
	}
	host := endpoint.Hostname()
	_, notIP := netip.ParseAddr(host)
	port, err := strconv.ParseUint(endpoint.Port(), 10, 16)
	switch {
	case endpoint.Scheme != "" && endpoint.Scheme != "http" && endpoint.Scheme != "https":
		return "", fmt.Errorf("the scheme %q is not supported", endpoint.Scheme)
	case notIP != nil && !hostName.MatchString(host), strings.Contains(host, ":") && !strings.HasPrefix(endpoint.Host, "["),
		strings.HasSuffix(endpoint.Host, ":"), endpoint.Port() != "" && (err != nil || port == 0):
		return "", fmt.Errorf("%q is not a host and port", endpoint.Host)
	case endpoint.Scheme == "":
		endpoint.Scheme = impliedScheme(notIP == nil || host == "localhost")
	}
	return endpoint.String(), nil
}

func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	return parsed, err
}

// impliedScheme takes an agent at an IP address or on localhost to speak
// plaintext, unless there is a certificate to use or a header to keep secret.
func impliedScheme(local bool) string {
	insecure := otlpEnv("INSECURE")
	if strings.EqualFold(insecure, "true") || local && insecure+otlpEnv("CERTIFICATE")+otlpEnv("CLIENT_CERTIFICATE")+otlpEnv("HEADERS") == "" {
		return "http"
	}
	return "https"
}
