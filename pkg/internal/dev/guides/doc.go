// Package guides holds the test that follows the README and each page of docs/guides on a test cluster. It has no other code.
//
// The test acts on three kinds of fenced block, and ignores all others:
//
//   - In a console block, each line that starts with "$ " is run, and the lines below it are its whole output.
//     "..." stands for any lines, or at the end of a line for the rest of it. A command must exit 0, unless
//     "$ echo $?" follows it and shows another code.
//   - A yaml or sh block whose first line is "# PATH" is written to that file.
//   - A diff block whose first line is "# PATH" is an edit of that file.
//
// Run the test with -v to see what each command really prints.
package guides
