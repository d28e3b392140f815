package drover.mapreduce;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** A mapper, combiner or reducer of either API, with the types that it declares. */
final class Stage {

  static final int KEY = 0;
  static final int VALUE = 1;
  static final String[] PARTS = {"keys", "values"};

  final Class<?> type;
  final boolean isOldApi;
  private final String role;

  /** Those of the key and value that it takes, and then of those that it writes. */
  private final Type[] declared;

  private final Map<Type, Class<?>> variables = new HashMap<>();

  Stage(Program program, String role, String name) {
    this.role = role;
    boolean maps = role.equals("mapper");
    Class<?> current = maps ? Mapper.class : Reducer.class;
    Class<?> old =
        maps ? org.apache.hadoop.mapred.Mapper.class : org.apache.hadoop.mapred.Reducer.class;
    type = program.find(role, name, program.classes.keySet());
    isOldApi = !current.isAssignableFrom(type);
    if (isOldApi && !old.isAssignableFrom(type)) {
      throw new Refusal(
          "%s is not a %s: it must extend %s or implement %s",
          this, old.getSimpleName(), current.getName(), old.getName());
    }
    checkInstantiable();
    Type[] own = type.getTypeParameters();
    // Hadoop's own classes pass on what they get, whatever they declare.
    declared =
        type == current
            ? new Type[] {own[0], own[1], own[0], own[1]}
            : arguments(type, own, isOldApi ? old : current);
  }

  private void checkInstantiable() {
    if (Modifier.isAbstract(type.getModifiers())) {
      throw new Refusal("%s is abstract, so Hadoop cannot create it", this);
    }
    if (type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers())) {
      throw new Refusal(
          "%s is an inner class, so Hadoop cannot create it: declare it static", this);
    }
    if (Arrays.stream(type.getDeclaredConstructors())
        .noneMatch(it -> it.getParameterCount() == 0)) {
      throw new Refusal(
          "%s has no constructor without parameters, so Hadoop cannot create it", this);
    }
  }

  /** What `type`, with `given` for its own parameters, gives for those of its ancestor. */
  private static Type[] arguments(Class<?> type, Type[] given, Class<?> ancestor) {
    if (type == ancestor) {
      return given;
    }
    List<Type> parents = new ArrayList<>(Arrays.asList(type.getGenericInterfaces()));
    parents.add(type.getGenericSuperclass());
    Type parent =
        parents.stream().filter(it -> ancestor.isAssignableFrom(erase(it))).findFirst().get();
    Type[] passed =
        parent instanceof Class
            ? erase(parent).getTypeParameters()
            : ((ParameterizedType) parent).getActualTypeArguments();
    List<Type> own = Arrays.asList(type.getTypeParameters());
    Type[] known =
        Arrays.stream(passed)
            .map(it -> own.contains(it) ? given[own.indexOf(it)] : it)
            .toArray(Type[]::new);
    return arguments(erase(parent), known, ancestor);
  }

  private static Class<?> erase(Type type) {
    if (type instanceof ParameterizedType) {
      return (Class<?>) ((ParameterizedType) type).getRawType();
    }
    if (type instanceof TypeVariable) {
      return erase(((TypeVariable<?>) type).getBounds()[0]);
    }
    return type instanceof GenericArrayType ? Object[].class : (Class<?>) type;
  }

  Class<?> takes(int part) {
    return erase(declared[part]);
  }

  /** Where that is a type variable of its input too, it is what it was fed. */
  Class<?> writes(int part) {
    return variables.getOrDefault(declared[2 + part], erase(declared[2 + part]));
  }

  /** `source` says where the keys or values come from. */
  void feed(int part, Class<?> given, String source) {
    if (!takes(part).isAssignableFrom(given)) {
      throw new Refusal(
          "%s takes %s of type %s, but %s %s",
          this, PARTS[part], takes(part).getSimpleName(), source, given.getSimpleName());
    }
    if (declared[part] instanceof TypeVariable) {
      variables.put(declared[part], given);
    }
  }

  @Override
  public String toString() {
    return "the " + role + " " + type.getName().replace('$', '.');
  }
}
