// OffloadPrint.hpp needs nothing but the standard library.

#include <offload/OffloadPrint.hpp>

#include <iostream>

int main() {
  ol_kernel_launch_size_args_t Size = {2, {3, 4, 1}, {5, 6, 1}, 7};
  ol_error_struct_t Error = {OL_ERRC_NOT_FOUND, "gone"};
  ol_result_t Failure = &Error, Success = OL_SUCCESS;
  ol_program_handle_t Program = nullptr;
  const char *Name = "step";
  ol_symbol_kind_t Kind = OL_SYMBOL_KIND_KERNEL;
  ol_symbol_handle_t *Symbol = nullptr;
  ol_get_symbol_params_t Params = {&Program, &Name, &Kind, &Symbol};
  std::cout << OLX_PLATFORM_BACKEND_CPU << '\n'
            << OL_ALLOC_TYPE_LAST << '\n'
            << Size << '\n'
            << Error << '\n'
            << Failure << ' ' << Success << '\n'
            << &Params << '\n';
}
