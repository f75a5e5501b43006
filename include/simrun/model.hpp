// What a model includes. docs/writing-models.md describes all that it may use; the rest is internal.
#pragma once

#include "sim/model/model.hpp"
