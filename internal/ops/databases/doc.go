// Package databases holds the operators that read and write databases. Both run on the controller's node, which alone needs
// to reach the database and to know its password.
package databases
