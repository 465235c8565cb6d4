// Runs the device code on the CPU. The argument names a case. Prints what went wrong, if anything.
#include "cases.h"
#include "cpu.h"

int main(int, char** arguments) {
  const cusan::device::Machine machine;
  cusan::device::Case::all().at(arguments[1])();
}
