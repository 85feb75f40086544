package testcluster

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	_ "github.com/lib/pq" // the driver that Helm uses
)

// Postgres starts an empty PostgreSQL on loopback that lasts as long as the test, and returns its connection string.
// Each setting has the form name=value.
func Postgres(t testing.TB, settings ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs PostgreSQL")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("start PostgreSQL: %v", err)
		}
	}
	// t.TempDir lies in a folder that only this user may enter.
	dir, err := os.MkdirTemp("", "helmright-postgres-")
	check(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	command := func(name string, args ...string) *exec.Cmd {
		program, err := Program(name)
		check(err)
		program, err = filepath.EvalSymlinks(program) // it finds its other files from its own place
		check(err)
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		cmd.Env = []string{"LC_ALL=C"}
		check(withoutRoot(cmd))
		return cmd
	}
	if output, err := command("initdb", "--no-sync", "--auth=trust", "--username=helm", "--encoding=UTF8",
		"data").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	port, err := unusedPort()
	check(err)
	args := []string{"-D", "data", "-p", strconv.Itoa(port), "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--fsync=off"}
	for _, setting := range settings {
		args = append(args, "--"+setting)
	}
	server := command("postgres", args...)
	server.Stderr = t.Output()
	check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // this ends the open sessions too
		_ = server.Wait()
	})
	address := fmt.Sprintf("postgres://helm@127.0.0.1:%d/postgres?sslmode=disable", port)
	database, err := sql.Open("postgres", address)
	check(err)
	defer func() { _ = database.Close() }()
	Eventually(t, "PostgreSQL to answer", func() bool { return database.PingContext(t.Context()) == nil })
	return address
}

func unusedPort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	return address.Port, listener.Close()
}
