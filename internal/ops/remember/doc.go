// Package remember is a step's side of remembered calls. It finds the rows that have an outcome, decides which new ones are
// worth keeping, and passes those to the run's desk (see controller/calldesk) with all that the code was seen to read.
package remember
