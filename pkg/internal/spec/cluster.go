package spec

// ClusterIdentity tells one cluster from another, whatever a kubeconfig calls it.
type ClusterIdentity struct {
	// UID is that of the kube-system namespace. It is empty if the user may not read it, or if nobody has asked.
	UID    string
	Server string
	// Authority is a digest of the certificates that vouch for the server.
	Authority string
	// User is the kubeconfig's name for the credentials. Behind a gateway, they are what picks the cluster.
	User string
}

// ClusterID is a cluster's one name within a run. One address can serve many clusters, and many contexts can lead to one.
type ClusterID string

// ID is the UID if that is known, and otherwise the address, the authority and the user.
func (i ClusterIdentity) ID() ClusterID {
	if i.UID != "" {
		return ClusterID(i.UID)
	}
	return ClusterID(i.Server + " " + i.Authority + " " + i.User)
}

// Same compares the identities that two runs have found. The users do not count, since a reviewer's plan is applied by a deployer.
func (i ClusterIdentity) Same(other ClusterIdentity) bool {
	if i.UID != "" && other.UID != "" {
		return i.UID == other.UID
	}
	return i.Server == other.Server && i.Authority == other.Authority
}
