package catalog

import (
	"net"
	"net/url"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestProcessesShareThePoolersSessions(t *testing.T) {
	address := testkit.PgBouncer(t)
	var group errgroup.Group
	for process := range 4 {
		ledger := openCatalog(t, address, "w").Ledger("flow")
		group.Go(func() error {
			for i := range 10 {
				if err := ledger.Apply(t.Context(), Save(Entry{Key: strconv.Itoa(10*process + i)})); err != nil {
					return err
				}
				if _, err := ledger.Entries(t.Context()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	if entries, err := openCatalog(t, address, "w").Ledger("flow").Entries(t.Context()); len(entries) != 40 {
		t.Errorf("found %d entries: %v", len(entries), err)
	}
}

func TestOptionsOfLibpqConnect(t *testing.T) {
	plain := testkit.Postgres(t)
	address, err := url.Parse(plain)
	must(t, err)
	ip, port := address.Hostname(), address.Port()
	if net.ParseIP(ip) == nil {
		t.Skip("hostaddr needs the server's numeric address")
	}
	at := func(host string) string {
		address.Host = host
		return address.String() + "&hostaddr=" + ip
	}
	for _, url := range []string{
		plain + "&keepalives=0",
		plain + "&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3",
		plain + "&gssencmode=disable&sslcompression=0&fallback_application_name=x&ssl_min_protocol_version=TLSv1.2",
		at("catalog.invalid:" + port),
		at("") + "&port=" + port,
	} {
		openCatalog(t, url, "w")
	}
}
