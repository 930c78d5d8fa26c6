package inspect

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
)

const (
	logResource = "pods/log"
	// The server's limit cuts off a log's end, which matters most, so more is read than is kept.
	maxLogBytesRead = 1 << 20
	maxLogBytes     = 32 << 10
	maxLineBytes    = 1000
	// logGone starts what a kubelet sends, as if it were the log, for a container that it has removed.
	logGone = "unable to retrieve container logs for "
)

// lastLines returns the end of the log of a container's last run that ended.
func (c *Client) lastLines(ctx context.Context, crashed crash, count int) ([]string, error) {
	text, err := c.log(ctx, crashed, crashed.isPrevious(), count)
	if errors.Is(err, errLogGone) {
		// The container has moved on since its pod was read.
		text, err = c.log(ctx, crashed, !crashed.isPrevious(), count)
	}
	if err != nil {
		return nil, &readError{logResource, err}
	}
	return tail(text, count), nil
}

var errLogGone = errors.New("the node no longer has it")

func (c *Client) log(ctx context.Context, crashed crash, previous bool, count int) (string, error) {
	request := c.request(podKind, crashed.pod.Namespace).Name(crashed.pod.Name).SubResource("log").SetHeader("Accept", "application/json, */*").
		Param("container", crashed.Name).Param("tailLines", strconv.Itoa(count)).Param("limitBytes", strconv.Itoa(maxLogBytesRead))
	if previous {
		request.Param("previous", "true")
	}
	stream, err := request.Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	text, err := io.ReadAll(io.LimitReader(stream, maxLogBytesRead))
	if strings.HasPrefix(string(text), logGone) {
		return "", errLogGone
	}
	return string(text), err
}

func tail(text string, count int) []string {
	if text = strings.TrimRight(text, "\r\n"); text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	first, size := len(lines), 0
	for first > 0 && len(lines)-first < count && size < maxLogBytes {
		first--
		line := strings.TrimSuffix(lines[first], "\r")
		if len(line) > maxLineBytes {
			line = strings.ToValidUTF8(line[:maxLineBytes], "") + "…"
		}
		lines[first], size = line, size+len(line)+1
	}
	return lines[first:]
}
