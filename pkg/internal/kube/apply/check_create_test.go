package apply

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestOnlyWhatTheLiveServiceHoldsIsLeftOut(t *testing.T) {
	service := func(spec string) (body map[string]any) {
		if err := yaml.Unmarshal([]byte("{apiVersion: v1, kind: Service, spec: {"+spec+"}}"), &body); err != nil {
			t.Fatal(err)
		}
		return body
	}
	live := service("clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], healthCheckNodePort: 30009, ports: [{port: 80, nodePort: 30001}]")
	const same, nodePorts, local = "same", "type: NodePort, ports: ", "type: LoadBalancer, externalTrafficPolicy: Local"
	for _, c := range [][2]string{
		{"clusterIP: 10.0.0.1", ""},
		{"clusterIP: 10.0.0.2", same},
		{"clusterIP: None", same},
		{"type: ExternalName, clusterIP: 10.0.0.1", same},
		{"clusterIPs: [10.0.0.1, 'fd00::1'], ipFamilies: [IPv4, IPv6]", "clusterIP: 'fd00::1'"},
		{"ports: [{port: 80, nodePort: 30001}]", same},
		{nodePorts + "[{port: 81, nodePort: 30001}, {port: 82, nodePort: 30002}]", nodePorts + "[{port: 81}, {port: 82, nodePort: 30002}]"},
		{nodePorts + "[{port: 81, nodePort: 30001}, {port: 82, nodePort: 30001}]", nodePorts + "[{port: 81}, {port: 82, nodePort: 30001}]"},
		{nodePorts + "[{port: 53, nodePort: 30001}, {port: 53, nodePort: 30001}]", nodePorts + "[{port: 53}, {port: 53}]"},
		{local + ", healthCheckNodePort: 30009", local},
		{"type: NodePort, healthCheckNodePort: 30009", same},
	} {
		wanted, sent := c[0], c[1]
		if sent == same {
			sent = wanted
		}
		if diff := cmp.Diff(service(sent), withoutHeldAddresses(service(wanted), live).Object); diff != "" {
			t.Errorf("%s:\n%s", wanted, diff)
		}
	}
}
