{{ range $i, $c := . }}{{ $c.Change }} {{ $c.Kind }}/{{ $c.Name }}{{ if not (last $i $) }}; {{ end }}{{ end }}
