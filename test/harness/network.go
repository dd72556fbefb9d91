package harness

import (
	"context"
	"io"
	"net"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// FreeAddress returns a loopback address that nothing listens on now.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// AwaitListener returns once something listens on an address.
func AwaitListener(ctx context.Context, address string) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*patience, true, func(context.Context) (bool, error) {
		connection, refused := net.Dial("tcp", address)
		return refused == nil && connection.Close() == nil, nil
	})
}

// Balance stands in for a Service until the context ends: each connection to the
// address that it returns goes to the next of the replicas that accepts it.
func Balance(ctx context.Context, replicas ...string) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for first := 0; ; first++ {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(caller, replicas, first)
		}
	}()
	return listener.Addr().String(), nil
}

func relay(caller net.Conn, replicas []string, first int) {
	defer caller.Close()
	for i := range replicas {
		replica, err := net.Dial("tcp", replicas[(first+i)%len(replicas)])
		if err != nil {
			continue
		}
		// Either side may end the connection, and how does not matter.
		go func() {
			_, _ = io.Copy(replica, caller)
			replica.Close()
		}()
		_, _ = io.Copy(caller, replica)
		return
	}
}
