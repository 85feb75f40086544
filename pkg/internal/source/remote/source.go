package remote

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// Download is one thing to fetch.
type Download struct {
	// Getter is the part before "::", or else empty.
	Getter string
	// URL is the rest without its query; for git it may have the form user@host:path.
	URL string
	// Query holds go-getter's parameters and the server's.
	Query string
	// File is set if URL names one file, which is to be saved as it is.
	File bool
}

// String gives go-getter's syntax.
func (d Download) String() string {
	text := d.URL
	if d.Getter != "" {
		text = d.Getter + "::" + text
	}
	if d.Query != "" {
		text += "?" + d.Query
	}
	return text
}

// source is a download and a place within it.
type source struct {
	Download
	inside  string
	noCache bool
}

var (
	forcedGetter = regexp.MustCompile(`^([a-z0-9]+)::(.+)$`)
	// authority matches scheme://user@host, or scp's user@host:.
	authority     = regexp.MustCompile(`^([a-z0-9+]+://[^/]*|[^/:]+:)?`)
	insideArchive = regexp.MustCompile(`\.(zip|tgz|tar|tar\.(gz|bz2|xz|zst))(@|//)`)
)

// parseSource reads [getter::]URL[//folder][@path][?query].
func parseSource(text string) (source, error) {
	var s source
	if match := forcedGetter.FindStringSubmatch(text); match != nil {
		s.Getter = match[1]
		text = match[2]
	}
	text, s.Query, _ = strings.Cut(text, "?")
	if query, err := url.ParseQuery(s.Query); err == nil && query.Has("cache") {
		s.noCache = query.Get("cache") == "false"
		query.Del("cache")
		s.Query = query.Encode()
	}
	if s.Getter == "" && strings.HasPrefix(text, "git://") {
		s.Getter = "git"
	}
	host := authority.FindString(text)
	if _, err := url.Parse(host); err != nil && strings.Contains(host, "://") {
		// The library's own message would quote a part of the password.
		return source{}, errors.New("it is not a valid URL; a password in it must be percent-encoded")
	}
	location := text[len(host):]
	// In a plain URL an @ is most often part of the name, as in a CDN's package@version.
	if s.Getter == "" && !insideArchive.MatchString(location) {
		s.URL = text
		s.File = true
		return s, nil
	}
	location, file, _ := strings.Cut(location, "@")
	location, folder, _ := strings.Cut(location, "//")
	s.URL = host + location
	s.inside = path.Join(".", folder, file)
	if !filepath.IsLocal(s.inside) {
		return source{}, errors.New("the path after @ leads out of what is fetched")
	}
	// Without a path, git and hg give the whole repository and an archive its content.
	s.File = s.inside == "." && s.Getter != "git" && s.Getter != "hg" && path.Ext(location) != "" && !insideArchive.MatchString(location+"@")
	return s, nil
}

// fileName names a downloaded file after its URL, since the ending decides how it is read.
func (d Download) fileName() string {
	if name := path.Base(d.URL); filepath.IsLocal(name) {
		return name
	}
	return "file"
}
