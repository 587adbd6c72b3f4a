#pragma once

#include <Python.h>

#include <string>

namespace fastale {

// Sets a Python error unless it is given bytes.
inline std::string copied(PyObject *data) {
    char *start;
    Py_ssize_t size;
    return PyBytes_AsStringAndSize(data, &start, &size) ? std::string() : std::string(start, size_t(size));
}

}  // namespace fastale
