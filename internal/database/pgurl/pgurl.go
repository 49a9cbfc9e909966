// Package pgurl reads the URL of a PostgreSQL database as libpq does. Its errors never quote the URL.
package pgurl

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise-flow/reprise/internal/lazy"
)

const connectTimeout = 10 * time.Second

// strayAt finds an @ that does not end the user and password. Part of the password would then be taken for the host
// or the database, which errors name.
var strayAt = lazy.Regexp(`^[a-z]+://.*[/?#@].*@`)

// errMalformedURL replaces the driver's error, which quotes the URL and cannot always tell which part to hide.
var errMalformedURL = errors.New("its URL is malformed, has an invalid option or names a file that cannot be read; " +
	"write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in a part percent-encoded")

// Parse reads a URL as libpq does. The driver leaves the options that it does not know among the settings for
// the server, which would refuse them.
func Parse(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil || strayAt().MatchString(address) {
		return nil, errMalformedURL
	}
	addresses := cmp.Or(config.RuntimeParams["hostaddr"], os.Getenv("PGHOSTADDR"))
	if network, _ := pgconn.NetworkAddress(config.Host, config.Port); addresses != "" && network == "unix" {
		// Without a host, the driver has chosen the default socket.
		if config, err = pgx.ParseConfig(withOption(address, "host", addresses)); err != nil {
			return nil, errMalformedURL
		}
	}
	delete(config.RuntimeParams, "hostaddr")
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if name := takeOption(config, "fallback_application_name"); name != "" && config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = name
	}
	dialer, err := takeKeepAlive(config)
	config.DialFunc = dialer.DialContext
	return config, cmp.Or(err, useAddresses(config, addresses), useTLSVersions(config), dropUnsupported(config))
}

func withOption(address, name, value string) string {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return address + separator + name + "=" + url.QueryEscape(value)
}

// takeOption removes an option from the settings for the server, and returns it.
func takeOption(config *pgx.ConnConfig, name string) string {
	value := config.RuntimeParams[name]
	delete(config.RuntimeParams, name)
	return value
}

// takeKeepAlive returns a dialer with the TCP keep-alive that the options ask for.
func takeKeepAlive(config *pgx.ConnConfig) (net.Dialer, error) {
	numbers := map[string]int{"keepalives": 1, "keepalives_idle": 0, "keepalives_interval": 0, "keepalives_count": 0}
	for name := range numbers {
		text := takeOption(config, name)
		if text == "" {
			continue
		}
		number, err := strconv.Atoi(text)
		if err != nil || number < 0 {
			return net.Dialer{}, fmt.Errorf("the option %s must be a whole number", name)
		}
		numbers[name] = number
	}
	if numbers["keepalives"] == 0 {
		return net.Dialer{KeepAlive: -1}, nil
	}
	return net.Dialer{KeepAliveConfig: net.KeepAliveConfig{
		Enable:   true,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}, nil
}

// useAddresses connects to the addresses of hostaddr, one for each host. The hosts' names remain for TLS and ~/.pgpass.
func useAddresses(config *pgx.ConnConfig, list string) error {
	if list == "" {
		return nil
	}
	type server struct {
		host string
		port uint16
	}
	servers := []server{{config.Host, config.Port}}
	for _, fallback := range config.Fallbacks {
		servers = append(servers, server{fallback.Host, fallback.Port})
	}
	servers = slices.Compact(servers) // A server is listed twice if it is tried with TLS and without.
	addresses := strings.Split(list, ",")
	if len(addresses) != len(servers) {
		return errors.New("the option hostaddr must have one address for each host")
	}
	byHost := map[string][]string{}
	for i, address := range addresses {
		if _, err := netip.ParseAddr(address); err != nil {
			return errors.New("the option hostaddr takes numeric addresses; a name goes in the host's place")
		}
		byHost[servers[i].host] = append(byHost[servers[i].host], address)
	}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return byHost[host], nil }
	return nil
}

var tlsVersions = map[string]uint16{
	"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func useTLSVersions(config *pgx.ConnConfig) error {
	least, leastKnown := tlsVersions[strings.ToLower(takeOption(config, "ssl_min_protocol_version"))]
	most, mostKnown := tlsVersions[strings.ToLower(takeOption(config, "ssl_max_protocol_version"))]
	if !leastKnown || !mostKnown {
		return errors.New("the options ssl_min_protocol_version and ssl_max_protocol_version take a version such as TLSv1.3")
	}
	all := []*tls.Config{config.TLSConfig}
	for _, fallback := range config.Fallbacks {
		all = append(all, fallback.TLSConfig)
	}
	for _, secure := range all {
		if secure != nil {
			secure.MinVersion, secure.MaxVersion = least, most
		}
	}
	return nil
}

// unsupportedOptions has libpq's options that the driver lacks, each with the values that ask for nothing.
var unsupportedOptions = map[string][]string{
	"gssencmode":         {"disable", "prefer"},
	"gssdelegation":      {"0"},
	"gsslib":             nil,
	"load_balance_hosts": {"disable"},
	"requirepeer":        nil,
	"requiressl":         {"0"},
	"sslcompression":     {"0", "1"}, // Servers no longer compress, whatever is asked.
	"sslcrl":             nil,
	"sslcrldir":          nil,
}

func dropUnsupported(config *pgx.ConnConfig) error {
	for name, harmless := range unsupportedOptions {
		if value := takeOption(config, name); value != "" && !slices.Contains(harmless, value) {
			return fmt.Errorf("the option %s is not supported; remove it from the URL", name)
		}
	}
	return nil
}
