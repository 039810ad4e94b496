#include "scanner/projector/glfw.h"

#include "base/platform.h"

/* Linked in. It needs no more than every Windows has, and loads OpenGL only for a window. */
#define X(Result, name, parameters) Result name parameters;
GLFW_FUNCTIONS(X)
#undef X

bool glfw_load(Glfw *glfw, Error *error) {
    (void)error;
    /* Held for good: glfwTerminate would unload it, under the thread that Wine's version starts. */
    platform_load_library("xinput1_4.dll");
#define X(Result, name, parameters) glfw->name = name;
    GLFW_FUNCTIONS(X)
#undef X
    return true;
}
