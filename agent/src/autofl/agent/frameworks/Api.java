package autofl.agent.frameworks;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** A public type of a test framework, used by reflection because the agent is compiled without any. */
final class Api {
    private final String typeName;
    private final Map<String, Method> getters = new HashMap<>();

    Api(String typeName) {
        this.typeName = typeName;
    }

    boolean isInstance(Object value) {
        return value != null && find(value.getClass()) != null;
    }

    /** Calls a getter through the public type, since a module may not export the class behind it. */
    Object get(Object target, String getter) throws ReflectiveOperationException {
        return method(target, getter).invoke(target);
    }

    String text(Object target, String getter) throws ReflectiveOperationException {
        return String.valueOf(get(target, getter));
    }

    private synchronized Method method(Object target, String getter) throws NoSuchMethodException {
        Method method = getters.get(getter);
        if (method == null || !method.getDeclaringClass().isInstance(target)) {
            method = find(target.getClass()).getMethod(getter);
            getters.put(getter, method);
        }
        return method;
    }

    private Class<?> find(Class<?> type) {
        if (type == null || type.getName().equals(typeName)) {
            return type;
        }
        for (Class<?> implemented : type.getInterfaces()) {
            Class<?> found = find(implemented);
            if (found != null) {
                return found;
            }
        }
        return find(type.getSuperclass());
    }
}
