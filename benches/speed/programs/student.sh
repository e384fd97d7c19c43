# student.sh FILE: builds one student's file in a folder of its own, runs it on every case, and
# prints the student and the number of cases passed. $PYTHON is the interpreter, and $limit the
# time limit in seconds.
source=$PWD/$1 cases=$PWD/cases student=${1##*/}
mkdir "built/$student" && cd "built/$student" || exit
case $student in
*.c) gcc -O2 -DONLINE_JUDGE "$source" -lm && set -- ./a.out ;;
*.cpp) g++ -O2 -DONLINE_JUDGE "$source" && set -- ./a.out ;;
*.py) set -- "$PYTHON" "$source" ;;
*.js) set -- node "$source" ;;
*.java)
    # The file must be named for its public class. Every byte is valid in this encoding.
    class=$(LC_ALL=C sed -n 's/^ *public  *class  *\([^ {\r]*\).*/\1/p' "$source" | head -n 1)
    LC_ALL=C sed '/^package /d' "$source" > "${class:=Main}.java"
    javac -encoding ISO-8859-1 "$class.java" && set -- java "$class" ;;
*) false ;;
esac > /dev/null 2>&1 || { echo "${student%.*} 0"; exit; }

ulimit -t "$limit"
passed=0
for input in "$cases"/*/*.in; do
    "$@" < "$input" 2> /dev/null | diff -qZB - "${input%.in}.out" > /dev/null && passed=$((passed + 1))
done
echo "${student%.*} $passed"
