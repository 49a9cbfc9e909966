package clustertest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func deployFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(t), "deploy", name))
	must(t, err)
	return string(text)
}

// The pod is the only one that its service's name resolves to.
func TestKubernetesExampleStartsANodeThatBecomesReady(t *testing.T) {
	t.Parallel()
	var set struct {
		Spec struct {
			Template struct {
				Spec struct {
					Containers []struct {
						Args  []string
						Probe struct{ Exec struct{ Command []string } } `yaml:"readinessProbe"`
					}
				}
			}
		}
	}
	documents := strings.Split(deployFile(t, "kubernetes.yaml"), "\n---\n")
	must(t, yaml.Unmarshal([]byte(documents[len(documents)-1]), &set))
	container := set.Spec.Template.Spec.Containers[0]

	address := freeAddresses(t)[0]
	ip, port, _ := net.SplitHostPort(address)
	onLoopback := strings.NewReplacer("$(POD_NAME)", "reprise-0", "$(POD_IP)", ip, "0.0.0.0", ip, "reprise-nodes", ip, "7450", port)
	c := newCluster(t)
	pod := c.with("REPRISE_CLUSTER=" + address)
	n := &node{process: pod.spawn(strings.Fields(onLoopback.Replace(strings.Join(container.Args, " ")))...), user: pod, address: address}
	n.awaitReady()
	pod.spawn(container.Probe.Exec.Command[1:]...).wantExit(0)
	n.signal(syscall.SIGTERM)
	n.wantExit(0)
	pod.spawn(container.Probe.Exec.Command[1:]...).wantExit(1)
}

func TestSystemdExampleStartsANodeAndWaitsForIt(t *testing.T) {
	t.Parallel()
	binary, err := os.Executable()
	must(t, err)
	addresses := freeAddresses(t)
	expand := strings.NewReplacer("/usr/local/bin/reprise", binary, "%H", "a", "${ADDRESS}", addresses[0], "${NODES}", strings.Join(addresses, ","), "$$", "$")
	setting := func(name string) string {
		return expand.Replace(regexp.MustCompile(`(?m)^` + name + `=(.*)`).FindStringSubmatch(deployFile(t, "reprise.service"))[1])
	}
	c := newCluster(t)
	n := &node{process: c.spawn(strings.Fields(setting("ExecStart"))[1:]...), user: c.user, name: "a", address: addresses[0]}
	post := c.with("PATH="+os.Getenv("PATH"), "MAINPID="+strconv.Itoa(n.cmd.Process.Pid))
	post.wrapper = []string{"/bin/sh", "-c", setting("ExecStartPost")}
	post.spawn().wantExit(0)
	n.command("ready").wantExit(0)
	n.kill()
	post.spawn().wantExit(1)
}

func TestDrainingNodeIsNotReady(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a := c.start("a", "--grace", patience.String())
	a.awaitRows(a.detach(c.file("endless.yaml", endlessWorkflow)), "result", 0)
	a.command("ready").wantExit(0)
	a.signal(syscall.SIGTERM)
	eventually(t, func() error {
		if check := a.command("ready"); check.exit() != 1 || !strings.Contains(check.stderr.String(), "is shutting down") {
			return fmt.Errorf("the check exits with %d: %s", check.exit(), &check.stderr)
		}
		return nil
	})
}
