// Package simtest simulates runs on clusters of up to 1,000 nodes, and holds no code besides.
//
// The plans, the controller's machine, its delivery tracker and each host's outbox are the product's. The network, membership, the
// warehouse, the actors around those parts and the workers are stand-ins, in virtual time. A seed draws the cluster, the workflow and
// all faults, and always gives the same history. A checker watches what the machine orders and what the workers write.
//
//	go test ./internal/e2e/simtest -run Seeds -seeds 10000
//	go test ./internal/e2e/simtest -run Seeds -first 4711 -seeds 1 -history
package simtest
