package pgurl

import (
	"crypto/tls"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestOptionsOfLibpqTakeEffect(t *testing.T) {
	config, err := Parse("postgres://one:1,two:2/db?hostaddr=127.0.0.1,::1&sslmode=prefer&ssl_min_protocol_version=TLSv1.3&fallback_application_name=x")
	if err != nil {
		t.Fatal(err)
	}
	found, _ := config.LookupFunc(t.Context(), "two")
	if len(found) != 1 || found[0] != "::1" || config.TLSConfig.MinVersion != tls.VersionTLS13 || config.RuntimeParams["application_name"] != "x" {
		t.Errorf("the second host is at %v, TLS begins at %x, and the server gets %v", found, config.TLSConfig.MinVersion, config.RuntimeParams)
	}

	config, err = pgx.ParseConfig("postgres://one/db?keepalives_idle=30&keepalives_interval=5&keepalives_count=3")
	if err != nil {
		t.Fatal(err)
	}
	dialer, err := takeKeepAlive(config)
	if want := (net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 5 * time.Second, Count: 3}); dialer.KeepAliveConfig != want {
		t.Errorf("got %+v, %v", dialer.KeepAliveConfig, err)
	}

	for option, want := range map[string]string{
		"keepalives_idle=soon": "keepalives_idle must be", "hostaddr=name": "numeric", "hostaddr=127.0.0.1,::1": "for each host",
		"gssencmode=require": "gssencmode is not supported", "sslcrl=revoked.pem": "sslcrl is not supported", "ssl_max_protocol_version=9": "TLSv1.3",
	} {
		if _, err := Parse("postgres://one/db?" + option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", option, err)
		}
	}
}
