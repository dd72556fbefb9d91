package spans

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/encoding/gzip" // The Collector compresses by default.
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
)

// newGRPCServer serves OTLP's one method. It decodes as HTTP does, and not by pdata's
// service, which answers bad data with Internal where OTLP asks for InvalidArgument.
func (r *Receiver) newGRPCServer() *grpc.Server {
	server := grpc.NewServer(grpc.ForceServerCodecV2(bytesCodec{}), grpc.MaxRecvMsgSize(RequestLimit))
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: "opentelemetry.proto.collector.trace.v1.TraceService",
		Streams:     []grpc.StreamDesc{{StreamName: "Export", Handler: r.export}},
	}, nil)
	return server
}

// serveGRPC reads the request whole. gRPC would read ahead without bound, and in small pieces that each cost a reply to the sender.
func (r *Receiver) serveGRPC(w http.ResponseWriter, request *http.Request) {
	const messagePrefix = 5
	body := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()
	if _, err := body.ReadFrom(http.MaxBytesReader(w, request.Body, messagePrefix+RequestLimit)); err != nil {
		r.refuseGRPC(w, request, whyUnread(err))
		return
	}
	request.Body = io.NopCloser(body)
	r.grpc.ServeHTTP(w, request)
}

// export is a stream's handler only so that it sees why a message could not be read.
func (r *Receiver) export(_ any, stream grpc.ServerStream) error {
	var body mem.Buffer
	if err := stream.RecvMsg(&body); err != nil {
		why := status.Convert(err)
		if why.Code() == codes.ResourceExhausted {
			why = tooLarge
		}
		r.noteRefusal(why)
		return why.Err()
	}
	defer body.Free()
	if why := r.accept(context.WithoutCancel(stream.Context()), body.ReadOnlyData(), decodeProtobuf); why != nil {
		r.noteRefusal(why)
		return why.Err()
	}
	return stream.SendMsg(nil)
}

// bytesCodec leaves a request undecoded, and writes the empty reply that means success.
type bytesCodec struct{}

func (bytesCodec) Name() string { return "proto" }

func (bytesCodec) Marshal(any) (mem.BufferSlice, error) { return nil, nil }

func (bytesCodec) Unmarshal(data mem.BufferSlice, into any) error {
	*into.(*mem.Buffer) = data.MaterializeToBuffer(mem.DefaultBufferPool())
	return nil
}

// refuseGRPC answers with a status alone.
func (r *Receiver) refuseGRPC(w http.ResponseWriter, _ *http.Request, why *status.Status) {
	r.noteRefusal(why)
	w.Header().Set("Content-Type", "application/grpc")
	w.Header().Set("Grpc-Status", strconv.Itoa(int(why.Code())))
	w.Header().Set("Grpc-Message", url.PathEscape(why.Message()))
	w.WriteHeader(http.StatusOK)
}
